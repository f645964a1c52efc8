package linkfile

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"waypost/shared/link"
)

func TestShlinksRulesAreKeptWholeOrNoted(t *testing.T) {
	const to = "https://example.com/r"
	for conditions, want := range map[string]struct {
		rules []link.Rule
		note  string
	}{
		"device=android language=en-US":   {rules: []link.Rule{{Systems: []string{"android"}, Languages: []string{"en-US"}, URL: to}}},
		"device=mobile":                   {rules: []link.Rule{{Devices: []string{"mobile", "tablet"}, URL: to}}},
		"device=desktop device=linux":     {rules: []link.Rule{{Devices: []string{"desktop"}, Systems: []string{"linux"}, URL: to}}},
		"geolocation-country-code=DE":     {rules: []link.Rule{{Countries: []string{"DE"}, URL: to}}},
		"device=ios ip-address=192.0.2.1": {note: `no condition "ip-address"`},
		"language=de language=fr":         {note: `two conditions "language"`},
		"device=toaster":                  {note: `"toaster" is not one of`},
		"":                                {note: "no condition"},
	} {
		var list []string
		for condition := range strings.FieldsSeq(conditions) {
			list = append(list, `{"matchKey": null, "type": "`+strings.Replace(condition, "=", `", "matchValue": "`, 1)+`"}`)
		}
		entries, _, err := readAll(string(shlinkAPIStart)+`
{"link": {"shortCode": "a", "longUrl": "https://example.com/", "dateCreated": "2022-06-01T01:00:00+02:00", "domain": null, "hasRedirectRules": true},
 "rules": [{"longUrl": "`+to+`", "priority": 1, "conditions": [`+strings.Join(list, ",")+`]}]}`, "")
		if err != nil || len(entries) != 1 {
			t.Fatal(entries, err)
		}
		notes := strings.Join(entries[0].Notes, " ")
		if diff := cmp.Diff(want.rules, entries[0].Link.Rules); diff != "" || !strings.Contains(notes, want.note) || want.note == "" && notes != "" {
			t.Errorf("%q gives the notes %q\n%s", conditions, notes, diff)
		}
	}
}
