package linkfile

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"waypost/control/internal/linkoption"
	"waypost/shared/fault"
	"waypost/shared/link"
	"waypost/shared/sheet"
)

// Format is the syntax of an export.
type Format string

// The formats of an export.
const (
	CSV  Format = "csv"
	JSON Format = "json"
)

// Check refuses a format that is not known.
func (f Format) Check() error {
	if f != CSV && f != JSON {
		return fault.Invalid("format", "The format is csv or json, not %.20q.", string(f))
	}
	return nil
}

// MediaType is the Content-Type of a file in the format.
func (f Format) MediaType() string {
	if f == JSON {
		return "application/json"
	}
	return "text/csv; charset=utf-8"
}

// Record is a link as an export holds it.
type Record struct {
	Key       string    `json:"key"`
	Domain    string    `json:"domain,omitempty"`
	ShortURL  string    `json:"short_url"`
	URL       string    `json:"url"`
	Title     string    `json:"title,omitempty"`
	Tags      []string  `json:"tags,omitempty"`
	CreatedAt time.Time `json:"created_at"`
	ExpiresAt time.Time `json:"expires_at,omitzero"`
	Clicks    int64     `json:"clicks"`
	link.Options
	// Spent is how many of MaxVisits are used, so that moving a link does not renew them.
	Spent int64 `json:"visits_spent,omitempty"`
	// HasPassword stays set when the hash is withheld, so that the link is not imported open.
	HasPassword bool `json:"has_password,omitempty"`
}

// Writer writes an export. A file on which Close was not called is incomplete.
type Writer struct {
	out *bufio.Writer
	// table is nil for JSON.
	table   *csv.Writer
	written bool
}

// NewWriter begins an export.
func NewWriter(w io.Writer, format Format) *Writer {
	// A bufio.Writer keeps its first error, which Write or Close then returns.
	out := bufio.NewWriterSize(w, 32<<10)
	if format == JSON {
		_, _ = fmt.Fprintf(out, `{"format": %q, "format_version": %d, "links": [`, ownFormat, Version)
		return &Writer{out: out}
	}
	_, _ = out.WriteString(sheet.ByteOrderMark)
	table := csv.NewWriter(out)
	var names []string
	for _, c := range new(Record).columns() {
		names = append(names, c.name)
	}
	_ = table.Write(names)
	return &Writer{out: out, table: table}
}

// Write adds a link.
func (w *Writer) Write(r *Record) error {
	if w.table != nil {
		var cells []string
		for _, c := range r.columns() {
			cells = append(cells, sheet.Guard(c.text))
		}
		return w.table.Write(cells)
	}
	if w.written {
		_ = w.out.WriteByte(',')
	}
	w.written = true
	_, err := w.out.WriteString("\n" + compact(r))
	return err
}

// Close ends the export. It does not close the underlying writer.
func (w *Writer) Close() error {
	if w.table != nil {
		w.table.Flush()
	} else {
		_, _ = w.out.WriteString("\n]}\n")
	}
	return w.out.Flush()
}

type column struct{ name, text string }

// columns ends with one that is never empty, so a row that was cut short is noticed.
func (r *Record) columns() []column {
	columns := []column{
		{"key", r.Key},
		{"domain", r.Domain},
		{"short_url", r.ShortURL},
		{"url", r.URL},
		{"title", r.Title},
		{"tags", tagsCell(r.Tags)},
		{"created_at", timeCell(r.CreatedAt)},
		{"expires_at", timeCell(r.ExpiresAt)},
		{"clicks", strconv.FormatInt(r.Clicks, 10)},
	}
	for _, o := range linkoption.All {
		if o.Name == "password_hash" {
			columns = append(columns, column{"visits_spent", countCell(r.Spent)}, column{"has_password", flagCell(r.HasPassword)})
		}
		columns = append(columns, column{o.Name, optionCell(o, &r.Options)})
	}
	return append(columns, column{"waypost_format", strconv.Itoa(Version)})
}

func optionCell(o linkoption.Option, options *link.Options) string {
	if !o.IsSet(options) {
		return ""
	}
	switch value := o.In(options).(type) {
	case *string:
		return *value
	case *bool:
		return flagCell(*value)
	case *time.Time:
		return timeCell(*value)
	default:
		return compact(value)
	}
}

// tagsCell is "a, b" where that is unambiguous, and else a JSON list.
func tagsCell(tags []string) string {
	if slices.ContainsFunc(tags, func(tag string) bool { return strings.ContainsAny(tag, anyTagSeparator+"[") }) {
		return compact(tags)
	}
	return strings.Join(tags, ", ")
}

func timeCell(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.RFC3339Nano)
}

func countCell(n int64) string {
	if n == 0 {
		return ""
	}
	return strconv.FormatInt(n, 10)
}

// flagCell avoids "true", which spreadsheets translate into their own language when they save.
func flagCell(set bool) string {
	if set {
		return "yes"
	}
	return ""
}

// compact is JSON in which a URL's & stays readable.
func compact[T any](value T) string {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // strings, numbers and stored times always encode
	return strings.TrimSuffix(text.String(), "\n")
}
