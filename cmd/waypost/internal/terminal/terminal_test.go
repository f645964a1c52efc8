package terminal

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rivo/uniseg"
)

func TestUsersTextCannotSteerTheTerminal(t *testing.T) {
	const text = "a\x1b[2J\u009b\r\n\a\u202e\x9bz"
	var table strings.Builder
	if err := (&Table{Out: &table, Columns: []Column{{}}}).Write([][]string{{text}}); err != nil {
		t.Fatal(err)
	}
	for _, drawn := range []string{table.String(), Bars([]Bar{{text, 1}}, 1)} {
		if !strings.Contains(drawn, "a�[2J������z") {
			t.Errorf("drawn as %q", drawn)
		}
	}
}

func TestATableAlignsWideLettersAndFitsTheTerminal(t *testing.T) {
	var out strings.Builder
	table := Table{Out: &out, Width: 26, Columns: []Column{{Title: "KEY"}, {Title: "N", Right: true}, {Title: "TITLE", Elastic: true}}}
	for _, page := range [][][]string{nil, {{"日本語", "1,200", "short"}}, {{"a", "7", "a title that is much too long"}}} {
		if err := table.Write(page); err != nil {
			t.Fatal(err)
		}
	}
	want := "KEY         N  TITLE\n日本語  1,200  short\na           7  a title tha…\n"
	if diff := cmp.Diff(want, out.String()); diff != "" {
		t.Error(diff)
	}
}

func TestBarsShowSharesAndKeepSmallValuesVisible(t *testing.T) {
	want := "  yes    1,500   75%  " + strings.Repeat("█", barWidth) + "\n  no         1    0%  ▏\n  maybe      0    0%\n"
	if diff := cmp.Diff(want, Bars([]Bar{{"yes", 1500}, {"no", 1}, {"maybe", 0}}, 2000)); diff != "" {
		t.Error(diff)
	}
}

func TestALongSeriesIsAddedUpToFit(t *testing.T) {
	points := make([]Bar, 2000)
	for i := range points {
		points[i] = Bar{"noon", 1}
	}
	chart := Series(points, 64)
	if !strings.Contains(chart, "40 ┤"+strings.Repeat("█", 50)+"\n") || !strings.Contains(chart, "adds up 40") {
		t.Errorf("got\n%s", chart)
	}
	for line := range strings.Lines(chart) {
		if uniseg.StringWidth(line) > 64 {
			t.Errorf("too wide: %s", line)
		}
	}
}
