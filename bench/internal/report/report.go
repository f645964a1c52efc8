// Package report prints the benchmarks' results as they come, and saves them as JSON, HTML and SVG.
package report

import (
	"bytes"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"html/template"
	"io"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

const formatVersion = 1

//go:embed *.tmpl
var templates embed.FS

// Report is one run of the benchmarks.
type Report struct {
	Version  int       `json:"version"`
	Started  time.Time `json:"started"`
	Machine  string    `json:"machine"`
	Method   []string  `json:"method"`
	Sections []Section `json:"sections"`

	out io.Writer
}

// Section is one scenario in one set-up.
type Section struct {
	Setup    string   `json:"setup"`
	Scenario string   `json:"scenario"`
	About    string   `json:"about"`
	Results  []Result `json:"results"`
	Notes    []string `json:"notes,omitempty"`
	Plots    []Plot   `json:"plots,omitempty"`
	// Failure says which answer or count was wrong. The results before it are then not to be trusted.
	Failure string `json:"failure,omitempty"`
}

// Result is one figure.
type Result struct {
	Name   string  `json:"name"`
	Value  float64 `json:"value"`
	Unit   string  `json:"unit"`
	Target *Target `json:"target,omitempty"`
}

// Target is what a figure should be. Add fills in Met.
type Target struct {
	Bound  float64 `json:"bound"`
	AtMost bool    `json:"at_most"`
	Met    bool    `json:"met"`
}

// AtLeast is a target to reach.
func AtLeast(bound float64) *Target { return &Target{Bound: bound} }

// AtMost is a target to stay within.
func AtMost(bound float64) *Target { return &Target{Bound: bound, AtMost: true} }

func (t Target) String() string {
	sign, verdict := "≥", "MISSED"
	if t.AtMost {
		sign = "≤"
	}
	if t.Met {
		verdict = "met"
	}
	return fmt.Sprintf("target %s %s: %s", sign, Number(t.Bound), verdict)
}

// Number writes a figure with three significant digits, or whole.
func Number(value float64) string {
	if math.Abs(value) >= 100 {
		return message.NewPrinter(language.English).Sprintf("%.0f", value)
	}
	return strconv.FormatFloat(value, 'g', 3, 64)
}

// New starts a report that prints to out.
func New(out io.Writer, machine string, method []string) *Report {
	fmt.Fprintln(out, machine)
	for _, line := range method {
		fmt.Fprintln(out, line)
	}
	return &Report{Version: formatVersion, Started: time.Now().UTC().Truncate(time.Second), Machine: machine, Method: method, out: out}
}

// Begin opens the section that what follows is added to.
func (r *Report) Begin(setup, scenario, about string) {
	r.Sections = append(r.Sections, Section{Setup: setup, Scenario: scenario, About: about})
	fmt.Fprintf(r.out, "\n[%v] %s, %s: %s\n", time.Since(r.Started).Round(time.Second), setup, scenario, about)
}

func (r *Report) current() *Section { return &r.Sections[len(r.Sections)-1] }

// Add records a figure, and judges it if it has a target.
func (r *Report) Add(name string, value float64, unit string, target *Target) {
	if math.IsNaN(value) || math.IsInf(value, 0) {
		r.Note("%s: the run was too short to measure it.", name)
		return
	}
	verdict := ""
	if target != nil {
		judged := *target
		judged.Met = value == judged.Bound || (value < judged.Bound) == judged.AtMost
		target, verdict = &judged, judged.String()
	}
	r.current().Results = append(r.current().Results, Result{name, value, unit, target})
	fmt.Fprintf(r.out, "  %-62s %11s %-14s %s\n", name, Number(value), unit, verdict)
}

// Note records something that a reader of the figures should know.
func (r *Report) Note(format string, args ...any) {
	note := fmt.Sprintf(format, args...)
	r.current().Notes = append(r.current().Notes, note)
	fmt.Fprintln(r.out, "  Note:", note)
}

// Draw records a plot.
func (r *Report) Draw(plot Plot) { r.current().Plots = append(r.current().Plots, plot) }

// Fail records why the scenario could not finish.
func (r *Report) Fail(err error) {
	r.current().Failure = err.Error()
	fmt.Fprintln(r.out, "  FAILED:", err)
}

// Conclude prints the figures that have targets once more, and returns an error if a scenario failed.
func (r *Report) Conclude() (err error) {
	fmt.Fprintf(r.out, "\n[%v] Targets\n", time.Since(r.Started).Round(time.Second))
	for _, section := range r.Sections {
		if section.Failure != "" {
			err = errors.Join(err, fmt.Errorf("%s, %s: %s", section.Setup, section.Scenario, section.Failure))
			continue
		}
		for _, result := range section.Results {
			if result.Target != nil {
				fmt.Fprintf(r.out, "  %-10s %-10s %-62s %11s %-14s %s\n", section.Setup, section.Scenario, result.Name, Number(result.Value), result.Unit, result.Target)
			}
		}
	}
	return err
}

// Save writes report.json, report.html and a file for each plot.
func (r *Report) Save(dir string) error {
	pages, err := template.New("").Funcs(template.FuncMap{"number": Number}).ParseFS(templates, "*.tmpl")
	if err != nil {
		return err
	}
	render := func(file, name string, data any) error {
		var text bytes.Buffer
		return errors.Join(pages.ExecuteTemplate(&text, name, data), os.WriteFile(filepath.Join(dir, file), text.Bytes(), 0o644))
	}
	data, err := json.MarshalIndent(r, "", "  ")
	err = errors.Join(err, os.WriteFile(filepath.Join(dir, "report.json"), data, 0o644), render("report.html", "page.tmpl", r))
	for _, section := range r.Sections {
		for _, plot := range section.Plots {
			err = errors.Join(err, render(section.Setup+"-"+plot.Name+".svg", "plot.tmpl", plot.Drawing()))
		}
	}
	return err
}
