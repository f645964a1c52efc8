package linkfile

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"waypost/shared/fault"
)

// DateOrder says how to read a date such as 03/04/2025. With none, such a date fails its row.
type DateOrder string

// The orders of a date whose year comes last.
const (
	DayFirst   DateOrder = "dmy"
	MonthFirst DateOrder = "mdy"
)

// Check refuses an order that is neither empty nor known.
func (o DateOrder) Check() error {
	if o != "" && o != DayFirst && o != MonthFirst {
		return fault.Invalid("date_order", "The date order is dmy or mdy, not %.20q.", string(o))
	}
	return nil
}

var (
	errNoDate = errors.New("is not a date that Waypost can read. Write it as 2025-04-03 or 2025-04-03T14:30:00Z")

	dayAndClock = regexp.MustCompile(`(?i)^(.+?)(?:(?:T|,? (?:at )?)(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))? ?([AP]M)? ?(.*))?$`)
	yearLast    = regexp.MustCompile(`^(\d\d?)([/.-]) ?(\d\d?)[/.-] ?(\d{4}|\d\d)$`)
	zoneOffset  = regexp.MustCompile(`(?i)^(?:Z|UTC|GMT)?(?:([+-])(\d\d?):?(\d\d)?)?(?: UTC| \(.*\))?$`)
	dayNumber   = regexp.MustCompile(`^\d{5}([.,]\d+)?$`)
	number      = regexp.MustCompile(`^\d+([.,]\d+)?([Ee]\+?\d+)?$`)
	weekday     = regexp.MustCompile(`(?i)^(mon|tue|wed|thu|fri|sat|sun)[a-z]*,? `)
	ordinal     = regexp.MustCompile(`(\d)(st|nd|rd|th)\b`)
)

// parseDate reads a moment. One without a zone is in UTC, and a day without a time is its start.
// Date libraries guess at zone names and at the order of day and month, which is what must not happen here.
func parseDate(text string, order DateOrder) (time.Time, error) {
	// Go and MySQL write an unset time as the year 1 and the year 0.
	if text == "0" || strings.EqualFold(text, "never") || text == "0001-01-01T00:00:00Z" || strings.HasPrefix(text, "0000-00-00") {
		return time.Time{}, nil
	}
	t, err := time.Parse(time.RFC3339, text)
	if err != nil {
		t, err = parseSpelledDate(strings.Join(strings.Fields(norm.NFKC.String(text)), " "), order)
	}
	if t = t.UTC(); err == nil && (t.Year() < 1970 || t.Year() > 9999) {
		return time.Time{}, errors.New("is not between the years 1970 and 9999")
	}
	return t, err
}

func parseSpelledDate(text string, order DateOrder) (time.Time, error) {
	if number.MatchString(text) {
		return parseNumericDate(text)
	}
	m := dayAndClock.FindStringSubmatch(text)
	if m == nil {
		return time.Time{}, errNoDate
	}
	day, err := parseDay(m[1], order)
	if err != nil || m[2] == "" {
		return day, err
	}
	layout := "15:04:05"
	if m[5] != "" {
		layout = "3:04:05PM"
	}
	clock, err := time.Parse(layout, m[2]+":"+m[3]+":"+cmp.Or(m[4], "00")+strings.ToUpper(m[5]))
	if err != nil {
		return time.Time{}, errNoDate
	}
	offset, err := parseOffset(m[6])
	return clock.AddDate(day.Year(), int(day.Month())-1, day.Day()-1).Add(-offset), err
}

// parseNumericDate reads 20250403, Unix seconds or Unix milliseconds, which since 1973 differ in length.
func parseNumericDate(text string) (time.Time, error) {
	if dayNumber.MatchString(text) {
		return time.Time{}, errors.New("is a spreadsheet's day number, which depends on the spreadsheet's settings. Format the column as dates and save the file again")
	}
	if day, err := time.Parse("20060102", text); err == nil {
		return day, nil
	}
	n, err := parseCount(text)
	switch {
	case err != nil && exponent.MatchString(text):
		return time.Time{}, err
	case n >= 1e8 && n < 1e10:
		return time.Unix(n, 0), nil
	case n >= 1e11 && n < 1e13:
		return time.UnixMilli(n), nil
	}
	return time.Time{}, errNoDate
}

func parseDay(text string, order DateOrder) (time.Time, error) {
	if m := yearLast.FindStringSubmatch(text); m != nil {
		return parseYearLast(m[1], m[2], m[3], m[4], order)
	}
	words := strings.Join(strings.FieldsFunc(text, func(c rune) bool { return strings.ContainsRune(" ,./-", c) }), " ")
	if day, err := time.Parse("2006 1 2", words); err == nil {
		return day, nil
	}
	words = ordinal.ReplaceAllString(weekday.ReplaceAllString(words, ""), "$1")
	for _, layout := range []string{"2 Jan 2006", "2 January 2006", "Jan 2 2006", "January 2 2006", "2006 Jan 2", "2 Jan 06"} {
		if day, err := time.Parse(layout, words); err == nil {
			return day, nil
		}
	}
	return time.Time{}, errNoDate
}

func parseYearLast(first, separator, second, year string, order DateOrder) (time.Time, error) {
	const remedy = "Set the date order to dmy or mdy, or write dates as 2025-04-03"
	if len(year) == 2 {
		if order == "" {
			return time.Time{}, errors.New("does not show which part is the day, the month and the year. " + remedy)
		}
		year = "20" + year
	}
	text := first + " " + second + " " + year
	dayFirst, dayFirstErr := time.Parse("2 1 2006", text)
	monthFirst, monthFirstErr := time.Parse("1 2 2006", text)
	switch {
	case dayFirstErr != nil && monthFirstErr != nil:
		return time.Time{}, errNoDate
	case order == DayFirst && dayFirstErr != nil, order == MonthFirst && monthFirstErr != nil:
		return time.Time{}, fmt.Errorf("is not a date in the order %s", order)
	case order == MonthFirst, dayFirstErr != nil:
		return monthFirst, nil
	case order == DayFirst, monthFirstErr != nil, dayFirst.Equal(monthFirst), separator == ".": // those who write points put the day first
		return dayFirst, nil
	}
	return time.Time{}, fmt.Errorf("may be %s or %s. %s", dayFirst.Format("2 January"), monthFirst.Format("2 January"), remedy)
}

func parseOffset(zone string) (time.Duration, error) {
	if m := zoneOffset.FindStringSubmatch(zone); m != nil {
		hours, _ := strconv.Atoi(m[1] + m[2])
		minutes, _ := strconv.Atoi(m[1] + m[3])
		if max(hours, -hours) <= 14 && max(minutes, -minutes) < 60 {
			return time.Duration(hours)*time.Hour + time.Duration(minutes)*time.Minute, nil
		}
	}
	return 0, errors.New("has a time zone that is unknown or has several meanings. Write an offset such as +01:00")
}
