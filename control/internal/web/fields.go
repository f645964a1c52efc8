package web

import (
	"net/url"
	"strconv"
	"strings"
	"time"

	"waypost/shared/fault"
	"waypost/shared/timezone"
)

// localTime is the form of a datetime-local input's value.
const localTime = "2006-01-02T15:04"

// fields reads typed values from a form. It keeps the first error, so that a caller checks once.
type fields struct {
	url.Values
	err error
}

func (f *fields) refuse(name, format string, args ...any) {
	if f.err == nil {
		f.err = fault.Invalid(name, format, args...)
	}
}

func (f *fields) text(name string) string { return strings.TrimSpace(f.Get(name)) }

func (f *fields) checked(name string) bool { return f.Get(name) != "" }

// count reads a positive number. An empty field is zero.
func (f *fields) count(name string) int {
	if f.text(name) == "" {
		return 0
	}
	n, err := strconv.Atoi(f.text(name))
	if err != nil || n < 1 {
		f.refuse(name, "Write a whole number, 1 or more.")
	}
	return n
}

// list reads the items that stand between separators, without the empty ones.
func (f *fields) list(name, separator string) []string {
	var items []string
	for item := range strings.SplitSeq(f.Get(name), separator) {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

// zone reads the field tz. An empty one is UTC.
func (f *fields) zone() *time.Location {
	zone, ok := loadZone(f.text("tz"))
	if !ok {
		f.refuse("tz", "%.40q is not a time zone. Write one such as Europe/Berlin or UTC.", f.text("tz"))
	}
	return zone
}

// loadZone gives UTC for a name that is no zone.
func loadZone(name string) (*time.Location, bool) {
	if zone, ok := timezone.Load(name); ok {
		return zone, true
	}
	return time.UTC, false
}

// dateTime reads a time in the form's zone. If the field is unchanged it returns was exactly,
// since the field drops the seconds and cannot tell apart the two halves of a repeated hour.
func (f *fields) dateTime(name string, was time.Time) time.Time {
	zone, typed := f.zone(), f.text(name)
	switch typed {
	case formatTime(was, zone):
		return was
	case "":
		return time.Time{}
	}
	t, err := time.ParseInLocation(localTime, typed, zone)
	if err != nil {
		f.refuse(name, "Write a date and a time, such as 2030-01-31T17:00.")
	} else if t.Format(localTime) != typed {
		f.refuse(name, "The clocks skip this time in %s. Choose another.", zone)
	}
	return t.UTC()
}

func formatTime(t time.Time, zone *time.Location) string {
	if t.IsZero() {
		return ""
	}
	return t.In(zone).Format(localTime)
}

func formatCount[N int | int64](n N) string {
	if n == 0 {
		return ""
	}
	return strconv.FormatInt(int64(n), 10)
}

func formatCheckbox(on bool) string {
	if on {
		return "on"
	}
	return ""
}
