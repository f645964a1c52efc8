// Package timezone finds a time zone by a name as people type it.
package timezone

import (
	"regexp"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // a static binary may run where no zone files are installed
)

// irregular lists the words of IANA names that are not spelled with one capital first.
const irregular = "au es of BajaNorte BajaSur ComodRivadavia DeNoronha DumontDUrville EasterIsland McMurdo " +
	"ACT GB GMT IN LHI NSW UCT US UTC"

var word = regexp.MustCompile(`[A-Za-z]+`)

// Load returns the zone with an IANA name, in any letter case and with spaces for underscores.
// The empty name is UTC. The server's own zone, "Local", is not accepted.
func Load(name string) (zone *time.Location, ok bool) {
	name = strings.Join(strings.Fields(name), "_")
	// The name as typed comes last: where file names ignore case, it would load under the wrong spelling.
	for _, spelling := range []string{word.ReplaceAllStringFunc(name, capitalize), strings.ToUpper(name), name} {
		if zone, err := time.LoadLocation(spelling); err == nil && zone != time.Local {
			return zone, true
		}
	}
	return nil, false
}

func capitalize(word string) string {
	known := strings.Fields(irregular)
	if i := slices.IndexFunc(known, func(k string) bool { return strings.EqualFold(k, word) }); i >= 0 {
		return known[i]
	}
	return strings.ToUpper(word[:1]) + strings.ToLower(word[1:])
}
