package web

import (
	"net/url"
	"testing"

	"waypost/shared/fault"
)

func TestAnEditIsMergedWithWhatWasStoredMeanwhile(t *testing.T) {
	values := func(query string) url.Values {
		parsed, err := url.ParseQuery(query)
		if err != nil {
			t.Fatal(err)
		}
		return parsed
	}
	for _, c := range []struct{ name, opened, stored, typed, want, conflict string }{
		{"a box that was checked stays so", "a=1", "a=1&off=on", "a=2", "a=2&off=on", ""},
		{"a box that was cleared stays so", "a=1&off=on", "a=1", "a=2&off=on", "a=2", ""},
		{"the same change twice is none", "a=1", "a=2", "a=2", "a=2", ""},
		{"two changes of one field conflict", "a=1", "a=2", "a=3", "a=3", "a"},
		{"a browser's line breaks are no change", "a=1%0A2", "a=3", "a=1%0D%0A2", "a=3", ""},
		{"a field that the form lacks is no conflict", "a=1&b=1", "a=1&b=2", "a=2", "a=2", ""},
		{"rows are taken together", "r[0].u=1&r[1].u=2", "r[0].u=2", "r[0].u=1&r[1].u=2&r[2].u=", "r[0].u=2", ""},
		{"rows conflict together", "r[0].u=1", "r[0].u=1&r[1].u=2", "r[0].u=3", "r[0].u=3", "r[0].u"},
		{"a time in another zone is a change", "tz=UTC&x_at=1", "tz=UTC&x_at=2", "tz=CET&x_at=1", "tz=CET&x_at=1", "x_at"},
	} {
		typed, conflict := values(c.typed), ""
		next, err := merge(typed, digests(values(c.opened)), values(c.stored))
		if err != nil {
			conflict = fault.From(err).Field
		}
		if typed.Encode() != values(c.want).Encode() || conflict != c.conflict {
			t.Errorf("%s: got %s and a conflict in %q", c.name, typed.Encode(), conflict)
		}
		if _, err := merge(typed, next, values(c.stored)); err != nil || typed.Encode() != values(c.want).Encode() {
			t.Errorf("%s: saving again gave %s, %v", c.name, typed.Encode(), err)
		}
	}
}
