package web

import (
	"net/url"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"waypost/control/internal/input"
	"waypost/control/internal/links"
	"waypost/shared/fault"
	"waypost/shared/link"
)

func TestATypedTimeIsReadInTheFormsZone(t *testing.T) {
	secondHalfOfRepeatedHour := time.Date(2030, 11, 3, 6, 30, 15, 0, time.UTC)
	for name, test := range map[string]struct{ typed, zone, want, refused string }{
		"ahead of UTC":              {typed: "2030-01-31T17:00", zone: "Asia/Kolkata", want: "2030-01-31T11:30:00Z"},
		"in a zone in lower case":   {typed: "2030-01-31T17:00", zone: "asia/tokyo", want: "2030-01-31T08:00:00Z"},
		"without a zone":            {typed: "2030-01-31T17:00", want: "2030-01-31T17:00:00Z"},
		"untouched keeps the time":  {typed: "2030-11-03T01:30", zone: "America/New_York", want: "2030-11-03T06:30:15Z"},
		"emptied is never":          {want: "0001-01-01T00:00:00Z"},
		"skipped by a clock change": {typed: "2030-03-31T02:30", zone: "Europe/Berlin", refused: "at"},
		"not a time":                {typed: "expiryWarning", refused: "at"},
		"not a zone":                {typed: "2030-01-31T17:00", zone: "Local", refused: "tz"},
	} {
		f := fields{Values: url.Values{"at": {test.typed}, "tz": {test.zone}}}
		got := f.dateTime("at", secondHalfOfRepeatedHour).Format(time.RFC3339)
		if test.refused == "" && (f.err != nil || got != test.want) || test.refused != "" && fault.From(f.err).Field != test.refused {
			t.Errorf("%s: got %s, %v", name, got, f.err)
		}
	}
}

func TestTheUTMBuilderChangesOnlyItsOwnParameters(t *testing.T) {
	for typed, want := range map[string]string{
		"https://example.com/a%20b?x&y=c+d#top":       "https://example.com/a%20b?x&y=c+d&utm_source=a+%26+b#top",
		"https://example.com/?utm_source=old&z=1":     "https://example.com/?z=1&utm_source=a+%26+b",
		"https://example.com/?utm_source=a%20%26%20b": "https://example.com/?utm_source=a%20%26%20b",
		"": "",
	} {
		if got := links.WithParameter(typed, "utm_source", "a & b"); got != want {
			t.Errorf("%q became %q, want %q", typed, got, want)
		}
	}
}

func TestTheUTMBuilderShowsAndClearsAValueThatIsNotEscaped(t *testing.T) {
	for written, want := range map[string]string{"50%off": "50%off", "a;b": "a;b", "a+b%21": "a b!", "%ff": "%ff"} {
		address := "https://example.com/?x=1&utm_campaign=" + written + "#top"
		if got := links.Parameter(address, "utm_campaign"); got != want {
			t.Errorf("%q is shown as %q, want %q", written, got, want)
		}
		if got := links.WithParameter(address, "utm_campaign", ""); got != "https://example.com/?x=1#top" {
			t.Errorf("clearing %q leaves %q", written, got)
		}
	}
}

func TestVariantsFollowTheDestinationsUTMUnlessTheyHaveTheirOwn(t *testing.T) {
	was := link.Link{URL: "d?utm_source=old", Options: link.Options{Variants: []link.Variant{{URL: "a?utm_source=old&x#y"}, {URL: "b?utm_source=own"}, {URL: "c"}}}}
	for name, test := range map[string]struct{ field, typed, want string }{
		"untouched":            {"title", "", "d?utm_source=old a?utm_source=old&x#y b?utm_source=own c"},
		"changed":              {"utm_source", "new", "d?utm_source=new a?x&utm_source=new#y b?utm_source=own c?utm_source=new"},
		"changed in the URL":   {"url", "d?utm_source=new", "d?utm_source=new a?x&utm_source=new#y b?utm_source=own c?utm_source=new"},
		"cleared":              {"utm_source", "", "d a?x#y b?utm_source=own c"},
		"with a variant added": {"variants[3].url", "e", "d?utm_source=old a?utm_source=old&x#y b?utm_source=own c e?utm_source=old"},
	} {
		f := fields{Values: linkValues(&was, time.UTC)}
		f.Set(test.field, test.typed)
		in := links.Input{URL: input.Set(f.text("url")), Options: f.options(&was.Options)}
		f.applyUTM(&in, &was)
		got := in.URL.Value
		for _, variant := range in.Options.Variants {
			got += " " + variant.URL
		}
		if got != test.want {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}

func TestAnUntouchedLinkFormGivesTheLinkBack(t *testing.T) {
	want := link.Link{Tags: []string{"a, b", "c"}, Options: link.Options{
		Rules:    []link.Rule{{Countries: []string{"DE", "AT"}, URL: "https://a.example"}, {Languages: []string{"fr"}, URL: "https://b.example"}},
		Variants: []link.Variant{{URL: "https://c.example", Weight: 3}},
	}}
	f := fields{Values: linkValues(&want, time.UTC)}
	got := link.Link{Tags: f.tags(want.Tags), Options: f.options(&want.Options)}
	if diff := cmp.Diff(want, got); diff != "" || f.err != nil {
		t.Error(diff, f.err)
	}
}

func TestAnErrorNamesTheRowAsItIsShownAgain(t *testing.T) {
	f := fields{Values: url.Values{"variants[0].url": {" "}, "variants[2].url": {"a.example"}, "variants[2].weight": {"half"}}}
	f.variants()
	if field := fault.From(f.err).Field; field != "variants[0].weight" || f.Get(field) != "half" || f.Has("variants[2].url") {
		t.Errorf("the error is on %q, and the form holds %v", field, f.Values)
	}
}
