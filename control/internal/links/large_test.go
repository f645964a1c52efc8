package links_test

import (
	"fmt"
	"log/slog"
	"net/url"
	"testing"
	"time"

	"waypost/control/internal/access"
	"waypost/control/internal/app"
	"waypost/control/internal/app/apptest"
	"waypost/control/internal/config"
	"waypost/control/internal/input"
	"waypost/control/internal/links"
	"waypost/control/internal/paging"
	"waypost/control/internal/stats"
	"waypost/deploy/local/enginetest"
	"waypost/shared/click"
	"waypost/shared/fault"
	"waypost/shared/link"
	"waypost/shared/secret"
	"waypost/shared/store"
	"waypost/shared/store/storetest"
)

// BenchmarkLargeWorkspace measures a workspace at MaxScan links, with a click on each, and then at a million. Run it with -benchtime 1x.
func BenchmarkLargeWorkspace(b *testing.B) {
	b.Run("standalone", func(b *testing.B) { largeWorkspace(b, storetest.Standalone(b)) })
	b.Run("cluster", func(b *testing.B) { largeWorkspace(b, storetest.Cluster(b, storetest.Engines(b))) })
}

func largeWorkspace(b *testing.B, stores store.Stores) {
	a := app.New(config.Settings{BaseURL: &url.URL{Scheme: "https", Host: "short.example"}}, stores, slog.New(slog.DiscardHandler))
	ctx, actor := b.Context(), access.Operator("w")
	measure := func(name string, run func() error) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				enginetest.Check(b, run())
			}
		})
	}
	sorted := func(by links.Sort) error { return apptest.Err(a.Links.List(ctx, actor, links.Filter{Sort: by})) }
	statistics := func(name, value string) error {
		return apptest.Err(a.Stats.Get(ctx, actor, "", url.Values{name: {value}}))
	}

	fill(b, stores, 0, links.MaxScan)
	measure("sort by key", func() error { return sorted(links.ByKey) })
	measure("sort by clicks", func() error { return sorted(links.ByClicks) })
	measure("statistics of a domain", func() error { return statistics("domain", "short.example") })
	measure("stream of clicks", func() error { return a.Stats.EachClick(ctx, actor, nil, func(stats.Click) error { return nil }) })

	fill(b, stores, links.MaxScan, 1_000_000)
	measure("million: refusal", func() error {
		if err := sorted(links.ByKey); !fault.Is(err, fault.TooLarge) {
			return fmt.Errorf("the sort was not refused: %w", err)
		}
		return nil
	})
	measure("million: tags", func() error { return apptest.Err(a.Links.Tags(ctx, actor, paging.Request{})) })
	measure("million: statistics of a tag", func() error { return statistics("tag", "tag7") })
	measure("million: oldest page", func() error {
		_, _, err := a.Links.ListSlice(ctx, actor, links.Filter{}, links.Slice{Limit: 50, Reverse: true})
		return err
	})
	measure("million: reuse", func() error {
		return apptest.Err(a.Links.Create(ctx, actor, links.Input{URL: input.Set("https://example.com/7"), Reuse: true}))
	})
}

// fill stores numbered links with one of a hundred tags each, and a click on each of the first MaxScan.
func fill(b *testing.B, stores store.Stores, from, to int) {
	const size = 10_000
	for ; from < to; from += size {
		all, clicks, now := make([]link.Link, size), click.Batch{ID: secret.NewID()}, time.Now()
		for n := range all {
			i := from + n
			all[n] = link.Link{
				ID: secret.NewID(), Name: link.Name{Key: fmt.Sprint("k", i)}, Workspace: "w", CreatedAt: now,
				URL: fmt.Sprint("https://example.com/", i), Tags: []string{fmt.Sprint("tag", i%100)},
			}
			if i < links.MaxScan {
				clicks.Clicks = append(clicks.Clicks, click.Click{UnixMilli: now.UnixMilli() - int64(n), Workspace: "w", Link: all[n].ID, Visitor: uint64(i)})
			}
		}
		enginetest.Check(b, apptest.Err(stores.Links.Create(b.Context(), all)))
		enginetest.Check(b, stores.Analytics.Add(b.Context(), clicks))
	}
}
