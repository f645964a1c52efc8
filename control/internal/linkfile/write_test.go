package linkfile

import (
	"encoding/csv"
	"flag"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"waypost/shared/fault"
	"waypost/shared/link"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line, parsed later, may choose another
	os.Exit(m.Run())
}

func awkwardText() *rapid.Generator[string] {
	piece := rapid.OneOf(rapid.StringN(0, 4, -1), rapid.SampledFrom([]string{
		"=", "+", "-", "@", "'", `"`, ",", ";", "|", "[", `["a"]`, " ", "/", "%41", "://", "1.0", "007", "TRUE", "e\u0301", "url"}))
	return rapid.Map(rapid.SliceOfN(piece, 1, 3), func(pieces []string) string { return strings.Join(pieces, "") })
}

func anyLink(t *rapid.T) link.Link {
	maybe := func(text string) string { return rapid.SampledFrom([]string{"", text}).Draw(t, "maybe") }
	moment := func(from int64) time.Time {
		return rapid.SampledFrom([]time.Time{{}, time.UnixMilli(from + rapid.Int64Range(0, 1e11).Draw(t, "ms"))}).Draw(t, "moment")
	}
	const address = `https://example.com/a,b?q="1"&r=%20#x`
	key := rapid.Map(awkwardText(), strings.TrimSpace).Filter(func(k string) bool { return link.CheckImportedKey(k) == nil })
	l := link.Link{
		Name: link.Name{Domain: maybe("go.example"), Key: key.Draw(t, "key")}, URL: address,
		Title: awkwardText().Draw(t, "title"), Tags: rapid.SliceOfN(awkwardText(), 0, 3).Draw(t, "tags"),
		CreatedAt: time.UnixMilli(1.7e12 + 1), ExpiresAt: moment(2e12), CarriedClicks: rapid.Int64Range(0, 1e12).Draw(t, "clicks"),
		Options: link.Options{
			StartsAt: moment(1e12), MaxVisits: rapid.Int64Min(0).Draw(t, "limit"), FallbackURL: maybe(address),
			PasswordHash: maybe("$argon2id$v=19$m=19456,t=2,p=1$c2FsdA$c3Vt"),
			ForwardQuery: rapid.Bool().Draw(t, "forward"), Disabled: rapid.Bool().Draw(t, "disabled"),
			Rules:            rapid.SliceOfN(rapid.Just(link.Rule{Countries: []string{"DE", "AT"}, Languages: []string{"de"}, URL: address}), 0, 2).Draw(t, "rules"),
			Variants:         rapid.SliceOfN(rapid.Just(link.Variant{URL: address, Weight: 3}), 0, 2).Draw(t, "variants"),
			Card:             link.Card{Title: maybe(awkwardText().Draw(t, "card")), Description: maybe("a, \"b\" & <c>"), ImageURL: maybe(address)},
			TrackConversions: rapid.Bool().Draw(t, "track"),
		},
	}
	if err := l.Clean(func(link.Destination) error { return nil }); err != nil {
		t.Fatal(err)
	}
	return l
}

func export(format Format, links ...link.Link) string {
	var file strings.Builder
	w := NewWriter(&file, format)
	for _, l := range links {
		_ = w.Write(&Record{Key: l.Key, Domain: l.Domain, ShortURL: l.ShortURL(&url.URL{Scheme: "https", Host: "s.example"}), URL: l.URL, Title: l.Title,
			Tags: l.Tags, CreatedAt: l.CreatedAt, ExpiresAt: l.ExpiresAt, Clicks: l.CarriedClicks, Options: l.Options, HasPassword: l.PasswordHash != ""})
	}
	_ = w.Close()
	return file.String()
}

func TestAnExportIsReadBackUnchanged(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.SliceOfN(rapid.Custom(anyLink), 0, 8).Draw(t, "links")
		for _, format := range []Format{CSV, JSON} {
			entries, summary, err := readAll(export(format, want...), "")
			if err != nil || summary.Format != ownFormat || len(summary.Notes) > 0 {
				t.Fatalf("%s: %+v, %v", format, summary, err)
			}
			var got []link.Link
			for _, e := range entries {
				if e.Err != nil {
					t.Fatalf("%s: %v", format, e.Err)
				}
				got = append(got, e.Link)
			}
			if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
				t.Fatalf("%s: %s", format, diff)
			}
		}
	})
}

func TestNoCellOfAnExportIsAFormula(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rows, err := csv.NewReader(strings.NewReader(export(CSV, anyLink(t)))).ReadAll()
		if err != nil || len(rows) != 2 {
			t.Fatalf("%d rows, %v", len(rows), err)
		}
		for _, cell := range rows[1] {
			if strings.IndexAny(cell, "=+-@") == 0 {
				t.Fatalf("a spreadsheet would evaluate %q", cell)
			}
		}
	})
}

func TestADamagedFileGivesFaultsInTheOrderOfItsLines(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		file := export(rapid.SampledFrom([]Format{CSV, JSON}).Draw(t, "format"), anyLink(t), anyLink(t), anyLink(t))
		for range 3 {
			at := rapid.IntRange(0, len(file)-1).Draw(t, "at")
			file = file[:at] + rapid.SampledFrom([]string{`"`, "\n", "\r", ",", "\xff", "]", "{", "\x00"}).Draw(t, "damage") + file[at+1:]
		}
		entries, _, err := readAll(file, "")
		line := 1
		for _, e := range append(entries, Entry{Line: len(file), Err: err}) {
			if e.Line < line || fault.Is(e.Err, fault.Internal) {
				t.Fatalf("after line %d: %+v", line, e)
			}
			line = e.Line
		}
	})
}
