package setting

import (
	"strings"
	"testing"
	"time"

	"github.com/alecthomas/kong"
)

func TestADurationIsWrittenAsInGoOrInDays(t *testing.T) {
	const refused = -1
	for text, want := range map[string]time.Duration{
		"30d": 720 * time.Hour, "1h30m": 90 * time.Minute, "250ms": 250 * time.Millisecond, "0": 0, "0d": 0,
		"30": refused, "1.5d": refused, "-1d": refused, "a year": refused, "999999999d": refused,
	} {
		t.Setenv("WAYPOST_TTL", text)
		var flags struct{ TTL time.Duration }
		_, err := kong.Must(&flags, Options("test", "", "", "", "")...).Parse(nil)
		if want == refused && (err == nil || !strings.Contains(err.Error(), "--ttl")) || want != refused && (err != nil || flags.TTL != want) {
			t.Errorf("%q gives %v and %v", text, flags.TTL, err)
		}
	}
}
