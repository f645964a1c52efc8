package linkfile

import (
	"strconv"
	"strings"
	"testing"
	"time"
)

func TestADateIsReadOrRefusedButNeverGuessed(t *testing.T) {
	for _, c := range []struct {
		text  string
		order DateOrder
		want  string
	}{
		{"2025-04-03 14:30", "", "2025-04-03T14:30:00Z"},
		{"2025/4/3 2:30:05 pm", "", "2025-04-03T14:30:05Z"},
		{"2024-02-29T23:30:00.5-0330", "", "2024-03-01T03:00:00.5Z"},
		{"2025-12-31 00:10:00 +05:30", "", "2025-12-30T18:40:00Z"},
		{"Thu, 03 Apr 2025 14:30:00 GMT", "", "2025-04-03T14:30:00Z"},
		{"April 3rd, 2025 at 12:05\u202fAM", "", "2025-04-03T00:05:00Z"},
		{"3-OCT-25", "", "2025-10-03T00:00:00Z"},
		{"20250403", "", "2025-04-03T00:00:00Z"},
		{"03.04.2025", "", "2025-04-03T00:00:00Z"},
		{"13/04/2025", "", "2025-04-13T00:00:00Z"},
		{"4/13/2025 9:00", "", "2025-04-13T09:00:00Z"},
		{"4/4/2025", "", "2025-04-04T00:00:00Z"},
		{"03/04/2025", DayFirst, "2025-04-03T00:00:00Z"},
		{"03/04/25", MonthFirst, "2025-03-04T00:00:00Z"},
		{"Never", "", "0001-01-01T00:00:00Z"},
		{"03/04/2025", "", "may be 3 April or 4 March"},
		{"13/04/25", "", "which part"},
		{"13/04/2025", MonthFirst, "order mdy"},
		{"2025-04-03 14:30 CST", "", "time zone"},
		{"45750.5", "", "day number"},
		{"1.74E+09", "", "rounded"},
		{"2025-02-30", "", "not a date"},
		{"2025", "", "not a date"},
		{"1899-12-30", "", "between the years"},
	} {
		date, err := parseDate(c.text, c.order)
		got := date.Format(time.RFC3339Nano)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%q in order %q: got %s, want %s", c.text, c.order, got, c.want)
		}
	}
}

func TestACountIsReadOrRefusedButNeverGuessed(t *testing.T) {
	for want, texts := range map[string][]string{
		"1280":         {"1280", "1,280", "1.280", "1\u00a0280", "1'280", "1280.0", "1.280,00", "１２８０", "1.280E+03", "1.28000e3"},
		"1234567":      {"1,234,567", "12,34,567"},
		"rounded":      {"1.28E+03", "1E+06"},
		"decimals":     {"12.000"},
		"whole number": {"-1", "1.5", "12,80", "0.280", "1.25E+01", "NaN", "about 5", "99999999999999999999"},
	} {
		for _, text := range texts {
			n, err := parseCount(text)
			if err == nil && strconv.FormatInt(n, 10) != want || err != nil && (want[0] == '1' || !strings.Contains(err.Error(), want)) {
				t.Errorf("%q: got %d, %v, want %s", text, n, err, want)
			}
		}
	}
}
