package report

import (
	"encoding/xml"
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestTargetsAreJudged(t *testing.T) {
	for _, c := range []struct {
		value  float64
		target *Target
		met    bool
	}{
		{0.7999, AtLeast(0.8), false}, {0.8, AtLeast(0.8), true}, {0.9, AtLeast(0.8), true},
		{299, AtMost(300), true}, {300, AtMost(300), true}, {300.1, AtMost(300), false},
	} {
		r := New(io.Discard, "", nil)
		r.Begin("cluster", "hot", "")
		r.Add("figure", c.value, "", c.target)
		if got := r.Sections[0].Results[0].Target; got.Met != c.met {
			t.Errorf("%v: %v", c.value, got)
		}
	}
}

func TestAFailedScenarioFailsTheRunAndMeetsNoTarget(t *testing.T) {
	var out strings.Builder
	r := New(&out, "", nil)
	r.Begin("cluster", "hot", "")
	r.Add("speed", 1, "", AtLeast(0.8))
	r.Fail(errors.New("a click was lost"))
	out.Reset()
	if err := r.Conclude(); err == nil || strings.Contains(out.String(), "speed") {
		t.Errorf("got %v after %q", err, out.String())
	}
}

func TestSavedFilesAreWellFormed(t *testing.T) {
	r, dir := New(io.Discard, "<b>", nil), t.TempDir()
	r.Begin("cluster", "hot", "")
	r.Add("divided by no time", math.Inf(1), "", AtLeast(1))
	r.Draw(Plot{Name: "bars", Bars: []Bar{{"<b>", 0}}})
	r.Draw(Plot{Name: "flat", Lines: []Line{{"<b>", [][2]float64{{0, 0}}}}})
	r.Draw(Plot{Name: "log", Logarithmic: true, Lines: []Line{{"p99", [][2]float64{{10, 0}, {20, 1500}}}}})
	if err := r.Save(dir); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"report.html", "cluster-bars.svg", "cluster-flat.svg", "cluster-log.svg"} {
		text, err := os.ReadFile(filepath.Join(dir, name))
		if err == nil && filepath.Ext(name) == ".svg" {
			err = xml.Unmarshal(text, new(struct{}))
		}
		for _, wrong := range []string{"<b>", "NaN", "Inf", ": met"} {
			if err != nil || strings.Contains(string(text), wrong) {
				t.Fatalf("%s: %v, or %q in\n%s", name, err, wrong, text)
			}
		}
	}
}
