package poll

import (
	"strings"
	"testing"
)

func TestLengthsAreWhatAPersonSees(t *testing.T) {
	const scotland = "🏴\U000E0067\U000E0062\U000E0073\U000E0063\U000E0074\U000E007F"
	for _, c := range []struct{ name, title, option, refusal string }{
		{"15 flags fit an option", "Team?", strings.Repeat(scotland, 15), ""},
		{"both limits can be filled with flags", strings.Repeat(scotland, MaxTitle), strings.Repeat(scotland, MaxOption), ""},
		{"one more flag is one more character", "Team?", strings.Repeat(scotland, MaxOption+1), "has 101"},
		{"endless accents meet a limit in bytes", "Team?", "a" + strings.Repeat("\u0301", 2000), "bytes"},
		{"a short Hindi word is a title", "चाय", "Yes", ""},
	} {
		p := Poll{Title: c.title, Options: []string{c.option, "Other"}}
		if err := p.Clean(DefaultMaxOptions); (err == nil) != (c.refusal == "") || (err != nil && !strings.Contains(err.Error(), c.refusal)) {
			t.Errorf("%s: got %v, want %q", c.name, err, c.refusal)
		}
	}
}
