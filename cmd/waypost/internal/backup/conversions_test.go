package backup

import (
	"bytes"
	"testing"
	"time"

	"waypost/shared/click"
	"waypost/shared/store"
	"waypost/shared/store/storetest"
)

func TestConversionsAndScansSurviveAndAreNotCountedAgain(t *testing.T) {
	ctx, from, now := t.Context(), storetest.Standalone(t), time.Now().UnixMilli()
	scan := click.Click{UnixMilli: now - 1000, Workspace: "w", Link: "l", Variant: 2, QR: true, Country: "DE"}
	first, _, err := from.Analytics.AddConversion(ctx, click.Conversion{ClickID: "id", Event: "purchase", Value: 49.9, UnixMilli: now, Click: scan})
	must(t, err, from.Analytics.Add(ctx, click.Batch{ID: "b", Clicks: []click.Click{scan}}))
	for _, to := range []store.Stores{storetest.Cluster(t, storetest.Engines(t)), storetest.Standalone(t)} {
		must(t, Restore(ctx, to, bytes.NewReader(archiveOf(t, from)), func(warning string) { t.Error(warning) }))
		repeat := first
		repeat.Value, repeat.UnixMilli = 1, now+1
		stored, added, err1 := to.Analytics.AddConversion(ctx, repeat)
		archive := archiveOf(t, to)
		contents, err2 := Verify(ctx, bytes.NewReader(archive))
		must(t, err1, err2)
		same(t, "whether a repeat is added", added, false)
		same(t, "the conversion", stored, first)
		same(t, "contents", contents, Contents{Clicks: 1, Conversions: 1})
		same(t, "scans, of the click and the conversion", bytes.Count([]byte(unpacked(t, archive)), []byte(`"qr":true`)), 2)
		from = to
	}
}
