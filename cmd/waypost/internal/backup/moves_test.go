package backup

import (
	"bytes"
	"testing"
	"time"

	"waypost/shared/click"
	"waypost/shared/link"
	"waypost/shared/store"
	"waypost/shared/store/storetest"
)

func TestRestoredClicksCountWhereTheirLinksAre(t *testing.T) {
	t.Parallel()
	ctx, from, now := t.Context(), storetest.Standalone(t), time.Now()
	// The second link's move came after the backup had read the links.
	_, err := from.Links.Create(ctx, []link.Link{
		{ID: "moved", Name: link.Name{Key: "a"}, Workspace: "new"}, {ID: "moving", Name: link.Name{Key: "b"}, Workspace: "old"},
	})
	clicked := func(workspace, id string) click.Click {
		return click.Click{UnixMilli: now.UnixMilli(), Workspace: workspace, Link: id}
	}
	must(t, err,
		from.Analytics.Add(ctx, click.Batch{ID: "b", Clicks: []click.Click{clicked("old", "moved"), clicked("", "moving"), clicked("old", "moving"), clicked("new", "moving")}}),
		from.Analytics.Claim(ctx, click.Claim{Link: "moving", Workspace: "old"}),
		from.Analytics.Move(ctx, click.Move{Link: "moved", From: "old", To: "new"}),
		from.Analytics.Move(ctx, click.Move{Link: "moving", From: "old", To: "new"}))
	var archive bytes.Buffer
	_, err = Write(ctx, from, &archive)
	must(t, err)

	storetest.BothSetups(t, func(t *testing.T, to store.Stores) {
		must(t, Restore(ctx, to, bytes.NewReader(archive.Bytes()), func(warning string) { t.Error(warning) }))
		for workspace, want := range map[string]click.Rank{"new": {Name: "moved", Clicks: 1}, "old": {Name: "moving", Clicks: 3}} {
			stats, err := to.Analytics.Stats(ctx, click.Query{Workspace: workspace, From: now.Add(-time.Hour), To: now.Add(time.Hour), Interval: click.Day, Zone: time.UTC})
			must(t, err)
			same(t, "the links of "+workspace, stats.Links, []click.Rank{want})
		}
	})
}
