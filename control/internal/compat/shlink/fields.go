package shlink

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"waypost/control/internal/compat/script"
	"waypost/control/internal/input"
)

// fields reads a query, a form or a JSON object alike, and collects what is wrong with it, since Shlink names every invalid field at once.
// As in Shlink, a number or a flag may be written as text, and a field that is not read is ignored.
type fields struct {
	values           map[string]json.RawMessage
	invalid, reasons []string
}

// fieldsOf turns the parameters name[] and name[0] into the list name.
func fieldsOf(values url.Values) *fields {
	f, lists := &fields{values: map[string]json.RawMessage{}}, map[string][]string{}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if name, _, isList := strings.Cut(key, "["); isList {
			lists[name] = append(lists[name], values[key]...)
		} else {
			f.values[name], _ = json.Marshal(script.Last(values, key)) // any string can be encoded
		}
	}
	for name, list := range lists {
		f.values[name], _ = json.Marshal(list)
	}
	return f
}

// readBody goes by the content, because curl -d calls JSON a form.
func readBody(w http.ResponseWriter, r *http.Request) (*fields, error) {
	body, err := script.ReadBody(w, r)
	trimmed := bytes.TrimSpace(body)
	if err != nil || len(trimmed) == 0 {
		return &fields{}, err
	}
	if trimmed[0] != '{' {
		if form, err := script.ParseForm(body, r.Header.Get("Content-Type")); form != nil || err != nil {
			return fieldsOf(form), err
		}
	}
	f := &fields{}
	if !utf8.Valid(body) || json.Unmarshal(body, &f.values) != nil {
		return nil, malformedBody()
	}
	return f, nil
}

func (f *fields) refuse(name, format string, args ...any) {
	if !slices.Contains(f.invalid, name) {
		f.invalid, f.reasons = append(f.invalid, name), append(f.reasons, fmt.Sprintf(format, args...))
	}
}

// err returns the problem with the fields that were read so far, or nil.
func (f *fields) err() error {
	if f.invalid == nil {
		return nil
	}
	return invalid(strings.Join(f.reasons, " "), f.invalid...)
}

// given reports whether a field is there and not null.
func (f *fields) given(name string) bool {
	raw, ok := f.values[name]
	return ok && string(raw) != "null"
}

// text reads a string, or a number or a flag as it is written. Null is the empty text.
func (f *fields) text(name string) (field input.Field[string]) {
	raw, ok := f.values[name]
	if field.Set = ok; !ok || json.Unmarshal(raw, &field.Value) == nil {
		return field
	}
	if raw[0] == '{' || raw[0] == '[' {
		f.refuse(name, "%s must be a single value.", name)
		return field
	}
	return input.Set(string(raw))
}

func (f *fields) required(name string) string {
	value := f.text(name).Value
	if strings.TrimSpace(value) == "" {
		f.refuse(name, "%s is required.", name)
	}
	return value
}

// parsed reads a field whose text has a format. Null and the empty text give the zero value.
func parsed[T any](f *fields, name, format string, parse func(string) (T, bool)) input.Field[T] {
	text := f.text(name)
	if text.Value == "" {
		return input.Field[T]{Set: text.Set}
	}
	value, ok := parse(text.Value)
	if !ok {
		f.refuse(name, "%s must be %s.", name, format)
		return input.Field[T]{}
	}
	return input.Set(value)
}

func (f *fields) number(name string, least, most int64) input.Field[int64] {
	return parsed(f, name, fmt.Sprintf("a whole number from %d to %d", least, most), func(text string) (int64, bool) {
		n, err := strconv.ParseInt(text, 10, 64)
		return n, err == nil && n >= least && n <= most
	})
}

func (f *fields) flag(name string) bool {
	return parsed(f, name, "true or false", func(text string) (bool, bool) {
		on, err := strconv.ParseBool(text)
		return on, err == nil
	}).Value
}

func (f *fields) oneOf(name string, choices ...string) string {
	return parsed(f, name, "one of "+strings.Join(choices, ", "), func(text string) (string, bool) {
		return text, slices.Contains(choices, text)
	}).Value
}

func (f *fields) list(name string) (field input.Field[[]string]) {
	if field.Set = f.given(name); field.Set && json.Unmarshal(f.values[name], &field.Value) != nil {
		f.refuse(name, "%s must be a list of texts. In a query, write %[1]s[]=a&%[1]s[]=b.", name)
	}
	return field
}

func (f *fields) time(name string) input.Field[time.Time] {
	return parsed(f, name, "a time such as 2030-01-31T12:00:00+00:00", parseTime)
}

// period reads startDate and endDate, which counts to the end of its second, as [from, to).
func (f *fields) period() (from, to time.Time) {
	from, to = f.time("startDate").Value, f.time("endDate").Value
	if !to.IsZero() {
		to = to.Truncate(time.Second).Add(time.Second)
	}
	if !to.IsZero() && !from.Before(to) {
		f.refuse("endDate", "endDate must not be before startDate.")
	}
	return from, to
}

// spacedTime has a space for the T, or for the + of an offset that was not encoded in a query.
var spacedTime = regexp.MustCompile(`^(\d{4}-\d\d-\d\d)[T ](\S+)`)

// parseTime reads ISO 8601. A time without an offset is in UTC.
func parseTime(text string) (time.Time, bool) {
	text = strings.Replace(spacedTime.ReplaceAllString(strings.TrimSpace(text), "${1}T${2}"), " ", "+", 1)
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
		if t, err := time.Parse(layout, text); err == nil {
			// The year 1 would pass for "never".
			return t, t.UTC().Year() > 1 && t.UTC().Year() <= input.LastYear
		}
	}
	return time.Time{}, false
}

// formatTime writes a time as Shlink does, and the zero time as "".
func formatTime(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format("2006-01-02T15:04:05-07:00")
}

// order reads orderBy, such as title-DESC. The field is "" if there is none.
func (f *fields) order(choices ...string) (field string, descending bool) {
	field, direction, _ := strings.Cut(f.text("orderBy").Value, "-")
	if field != "" && !slices.Contains(choices, field) || !slices.Contains([]string{"", "ASC", "DESC"}, direction) {
		f.refuse("orderBy", "orderBy must be one of %s, with -ASC or -DESC.", strings.Join(choices, ", "))
	}
	return field, direction == "DESC"
}
