package poll

import (
	"fmt"
	"strconv"
	"testing"

	"github.com/cespare/xxhash/v2"
	"pgregory.net/rapid"
)

func releasedShape(p *Poll) string {
	return strconv.FormatUint(xxhash.Sum64(fmt.Appendf(nil, "%q %s %d %d %s", p.Options, p.Kind, p.MinChoices, p.MostChoices(), p.OneVotePer)), 36)
}

func TestTheShapeIsTheOneThatStoresHold(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := &Poll{Options: rapid.SliceOf(rapid.String()).Draw(t, "options"), Settings: Settings{
			Kind: rapid.SampledFrom(Kinds()).Draw(t, "kind"), MinChoices: 1, MaxChoices: rapid.IntRange(0, 100).Draw(t, "most"), OneVotePer: PerIP,
		}}
		if got, want := p.Gate().Shape, releasedShape(p); got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	})
}

func BenchmarkShape(b *testing.B) {
	p := &Poll{Options: []string{"Soup", "Salad", "Tacos", "Pie"}}
	for name, shape := range map[string]func(*Poll) string{"strconv": (*Poll).shape, "fmt": releasedShape} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				shape(p)
			}
		})
	}
}
