// Package scenario is the benchmarks: what each one sends, what it checks, and the target it is held to.
package scenario

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"waypost/e2e/stack"
)

type scenario struct {
	name, about string
	run         func(*session, context.Context) error
	// localOnly scenarios restart or look inside what they measure.
	localOnly bool
	// long scenarios run only when they are named.
	long bool
}

// all lists the scenarios in the order in which they run: those that add links come after those that count on their number.
func all() []scenario {
	return []scenario{
		{name: "hot", about: "Redirects of cached links, in a Zipf mix.", run: (*session).hot},
		{name: "connections", about: "The same, each on a new connection.", run: (*session).newConnections},
		{name: "sizes", about: "What a link and a click take to store.", run: (*session).sizes, localOnly: true},
		{name: "https", about: "Hot redirects over TLS, on kept and on new connections.", run: (*session).https, localOnly: true},
		{name: "latency", about: "Hot redirects at fixed rates, timed from when each was due.", run: (*session).latency},
		{name: "rules", about: "Redirects of links with three rules and two variants.", run: (*session).rules},
		{name: "unknown", about: "Keys that do not exist.", run: (*session).unknown},
		{name: "redis", about: "All links alike through the smallest cache, so that Redis answers (SQLite in standalone).", run: (*session).sharedTier, localOnly: true},
		{name: "catalog", about: "Each link once, with every cache empty, so that the catalog answers.", run: (*session).catalogTier, localOnly: true},
		{name: "votes", about: "Votes with default settings, each from a new browser.", run: (*session).votes},
		{name: "results", about: "Reading one poll's results.", run: (*session).results},
		{name: "viewers", about: "Live viewers of one poll.", run: (*session).viewers},
		{name: "room", about: "A hall of phones that follow a presenter, and all answer at once.", run: (*session).room},
		{name: "lists", about: "A page of links, and searches.", run: (*session).lists},
		{name: "mix", about: "Everything at once, at a fixed rate.", run: (*session).mix},
		{name: "create", about: "Creating links, one a request.", run: (*session).create},
		{name: "statistics", about: "The 30-day statistics of one busy link.", run: (*session).statistics, localOnly: true},
		{name: "rollups", about: "The 30-day statistics of a workspace, and of ten times its clicks.", run: (*session).rollups, localOnly: true},
		{name: "campaigns", about: "The 30-day statistics of a tag on many links.", run: (*session).campaigns, localOnly: true},
		{name: "soak", about: "The mix for a long time.", run: (*session).soak, localOnly: true, long: true},
		{name: "million", about: "Importing ten times the links, and what they change.", run: (*session).million, localOnly: true, long: true},
		{name: "sorting", about: "The list by clicks, with ten times the links.", run: (*session).sorting, localOnly: true, long: true},
	}
}

// Names lists the scenarios.
func Names() string {
	var names []string
	for _, s := range all() {
		names = append(names, s.name)
	}
	return strings.Join(names, ", ")
}

// choose returns the named scenarios, or else those that are not long.
func choose(names []string, remote bool) ([]scenario, error) {
	for _, name := range names {
		i := slices.IndexFunc(all(), func(s scenario) bool { return s.name == name })
		if i < 0 {
			return nil, fmt.Errorf("--only: %q is not one of %s", name, Names())
		}
		if remote && all()[i].localOnly {
			return nil, fmt.Errorf("--only: %s needs an installation of its own, so it does not run with --url", name)
		}
	}
	return slices.DeleteFunc(all(), func(s scenario) bool {
		if len(names) > 0 {
			return !slices.Contains(names, s.name)
		}
		return s.long || (remote && s.localOnly)
	}), nil
}

// chooseSetups returns the set-ups that --setup stands for.
func chooseSetups(name string) []stack.Setup {
	if name == "both" {
		return []stack.Setup{stack.Cluster, stack.Standalone}
	}
	return []stack.Setup{stack.Setup(name)}
}
