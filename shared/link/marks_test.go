package link

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestTheScanMarkIsFoundAndRemovedAndNothingElse(t *testing.T) {
	marks := map[string]bool{"wp_qr": true, "wp_qr=": true, "wp_qr=1": true}
	pairs := rapid.SampledFrom([]string{"wp_qr", "wp_qr=", "wp_qr=1", "wp_qr2", "xwp_qr", "a=wp_qr", "WP_QR", "b=%26wp_qr", "c", "%"})
	rapid.Check(t, func(t *rapid.T) {
		all := rapid.SliceOfN(pairs, 0, 5).Draw(t, "pairs")
		var others []string
		for _, pair := range all {
			if !marks[pair] {
				others = append(others, pair)
			}
		}
		query := strings.Join(all, "&")
		if HasScanMark([]byte(query)) != (len(others) < len(all)) || WithoutScanMark(query) != strings.Join(others, "&") {
			t.Fatalf("%q has the mark: %v, and without it is %q", query, HasScanMark([]byte(query)), WithoutScanMark(query))
		}
	})
}

func TestAClickIDGoesIntoTheQuery(t *testing.T) {
	for destination, want := range map[string]string{
		"https://example.com":                     "https://example.com?wp_id=ID",
		"https://example.com/a?b=%2F&c#d?e":       "https://example.com/a?b=%2F&c&wp_id=ID#d?e",
		"https://example.com/#/app":               "https://example.com/?wp_id=ID#/app",
		"https://example.com/?wp_id=1&wp%5Fid=2&": "https://example.com/?wp_id=ID",
		"myapp://open/item":                       "myapp://open/item?wp_id=ID",
		"tel:+15550100":                           "tel:+15550100",
		"mailto:a@example.com?subject=a/b":        "mailto:a@example.com?subject=a/b",
	} {
		if got := WithClickID(destination, "ID"); got != want {
			t.Errorf("%s gives %s, want %s", destination, got, want)
		}
	}
}
