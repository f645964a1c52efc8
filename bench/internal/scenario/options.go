package scenario

import (
	"errors"
	"fmt"
	"net/url"
	"time"

	"waypost/bench/internal/load"
	"waypost/bench/internal/rig"
	"waypost/shared/setting"
)

// fullSize is the number of links at which the targets were set.
const fullSize = 100_000

// Options are the command line.
type Options struct {
	Only     []string      `placeholder:"NAME,..." help:"The scenarios to run, of: ${scenarios}. Without it, all but soak, million and sorting."`
	Setup    string        `default:"both" enum:"cluster,standalone,both" help:"The set-ups to start: ${enum}."`
	Rounds   int           `default:"3" help:"How often a figure that has a target is measured; the median counts."`
	Duration time.Duration `default:"3s" help:"The length of a round, in whole seconds."`
	Links    int           `default:"100000" help:"The number of links. Viewers, polls, stored clicks and the big import scale with it."`
	Rate     int           `default:"2000" help:"Requests a second in mix and soak, and the top rate of latency with --url."`
	SoakTime time.Duration `default:"10m" help:"The length of the soak."`
	Profile  string        `placeholder:"DIR" help:"Save CPU profiles of the edge here, each from an extra round that is not measured."`
	Bin      string        `placeholder:"DIR" type:"path" help:"Measure the programs in this folder in place of building them."`
	Out      string        `default:"bench/results" placeholder:"DIR" type:"path" help:"Where the report goes, and the data while it runs (default: ${default})."`
	URL      *url.URL      `placeholder:"URL" help:"Load your own deployment at this base URL in place of starting one. It needs --no-rate-limits."`
	APIKey   string        `name:"api-key" env:"WAYPOST_API_KEY" placeholder:"KEY" help:"With --url: a write key of a workspace that nothing else uses."`
}

func (o *Options) check() error {
	switch {
	case o.Rounds < 1:
		return errors.New("--rounds: give 1 or more")
	case o.Duration < time.Second || o.Duration%time.Second != 0:
		return errors.New("--duration: give whole seconds, 1s or more")
	case o.Links < 100 || o.Links > 2*fullSize:
		return fmt.Errorf("--links: give 100 to %d; ten times as many must fit one import", 2*fullSize)
	case o.Rate < 10:
		return errors.New("--rate: give 10 or more")
	case o.SoakTime < 3*time.Second:
		return errors.New("--soak-time: give 3s or more")
	case o.URL == nil:
		return nil
	case o.APIKey == "":
		return errors.New("--api-key: --url needs one")
	case o.Profile != "":
		return errors.New("--profile: only a local run can be profiled")
	}
	return setting.CheckOrigin("--url", o.URL)
}

// method describes how the figures of this run are measured.
func (o *Options) method(cores rig.Cores) []string {
	lines := []string{fmt.Sprintf("%d links, %d connections, rounds of %v. A figure with a target is the median of %d interleaved rounds.",
		o.Links, load.Connections, o.Duration, o.Rounds)}
	if o.URL != nil {
		return append(lines, "The load went to "+o.URL.String()+". The network and this machine may be the limit of any rate, and there is no floor to compare with.")
	}
	if o.Links != fullSize {
		lines = append(lines, fmt.Sprintf("The targets were set for %d links, so meeting them in this run shows little.", fullSize))
	}
	return append(lines,
		fmt.Sprintf("The server measured runs on core %s, the load generator on core %s, and the engines and control on %s, unless a note says otherwise.", cores.Server, cores.Load, cores.Rest),
		"The edge's CPU time is counted until its spool is shipped. That of the engines is not in it, unless a note says so.")
}
