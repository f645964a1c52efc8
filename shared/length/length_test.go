package length_test

import (
	"strings"
	"testing"

	"waypost/shared/length"
)

func TestTextIsCountedAsItIsSeenAndBoundedInBytes(t *testing.T) {
	const scotland = "🏴\U000E0067\U000E0062\U000E0073\U000E0063\U000E0074\U000E007F"
	for _, c := range []struct{ name, text, refusal string }{
		{"letters at the limit", strings.Repeat("a", 15), ""},
		{"flags at the limit", strings.Repeat(scotland, 15), ""},
		{"families", strings.Repeat("👨\u200d👩\u200d👧\u200d👦", 15), ""},
		{"decomposed accents", strings.Repeat("e\u0301", 15), ""},
		{"one letter too many", strings.Repeat("a", 16), "this one has 16"},
		{"one flag too many", strings.Repeat(scotland, 16), "this one has 16"},
		{"one letter under a pile of accents", "e" + strings.Repeat("\u0301", 240), "at most 480 bytes"},
	} {
		err := length.Check("title", "A title", c.text, 15)
		if (err == nil) != (c.refusal == "") || err != nil && !strings.Contains(err.Error(), c.refusal) {
			t.Errorf("%s: got %v, want %q", c.name, err, c.refusal)
		}
	}
}
