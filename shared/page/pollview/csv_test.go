package pollview

import (
	"strings"
	"testing"
	"time"

	"waypost/shared/poll"
)

func TestCSVKeepsOptionsAsTextAndListsTheRounds(t *testing.T) {
	p := poll.Poll{Options: []string{"=1+1", `a, "b"`, "c"}, Settings: poll.Settings{Kind: poll.Ranked}}
	tally := poll.Tally{Ballots: 9, Counts: map[poll.Mark]int64{"0": 4, "1": 3, "2": 2, "1/4": 2}}
	var got strings.Builder
	if err := CSV(&got, p.Results(tally, time.Now())); err != nil {
		t.Fatal(err)
	}
	want := "\uFEFF" + `option,votes,percent_of_voters,schulze_place,round_1,round_2
'=1+1,4,44.4,2,4,4
"a, ""b""",3,33.3,1,3,5
c,2,22.2,3,2,
`
	if got.String() != want {
		t.Errorf("got\n%s\nwant\n%s", got.String(), want)
	}
}
