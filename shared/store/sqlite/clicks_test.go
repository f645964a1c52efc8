package sqlite

import (
	"errors"
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"waypost/shared/click"
	"waypost/shared/store"
)

func TestAPackedGroupComesBackWholeAndACutOneNeverWrong(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		key := groupKey{day: 20_000, workspace: "w"}
		clicks := rapid.SliceOfN(rapid.Make[click.Click](), 1, 20).Draw(t, "clicks")
		var group []*click.Click
		for i := range clicks {
			clicks[i].Workspace = key.workspace
			clicks[i].UnixMilli = key.day*click.DayMillis + rapid.Int64Range(0, click.DayMillis-1).Draw(t, "millisecond")
			group = append(group, &clicks[i])
		}
		var packer groupPacker
		var unpacker groupUnpacker
		packed := packer.pack(group, nil)
		if got, err := unpacker.unpack(key, packed); err != nil || !slices.Equal(got, clicks) {
			t.Fatalf("got %v, %v", got, err)
		}
		got, _ := unpacker.unpack(key, packed[:rapid.IntRange(0, len(packed)-1).Draw(t, "cut")])
		if !slices.Equal(got, clicks[:len(got)]) {
			t.Fatalf("a cut group gave %v", got)
		}
	})
}

func TestAGroupOfALaterReleaseIsRefused(t *testing.T) {
	var unpacker groupUnpacker
	_, err := unpacker.unpack(groupKey{}, []byte{groupVersion(click.TextFields()) + 1})
	if _, ok := errors.AsType[*store.NewerError](err); !ok {
		t.Errorf("got %v, want a NewerError", err)
	}
}

func TestTotalsOfManyLinksAddUpWhateverTheirIDs(t *testing.T) {
	folder, err := Open(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer folder.Close()
	ids := []string{`a"b`, `a\b`, "a\nb", "ü"}
	for i := range 3 * totalsPerStatement {
		ids = append(ids, strconv.Itoa(i))
	}
	var part click.Part
	var want []int64
	for i, id := range ids {
		workspace := strconv.Itoa(i % 2)
		part.Totals = append(part.Totals, click.Total{Workspace: workspace, Link: id, Clicks: int64(i)}, click.Total{Workspace: workspace, Link: id, Clicks: 1})
		want = append(want, int64(i+1))
	}
	if err := folder.Stores.Analytics.Restore(t.Context(), part); err != nil {
		t.Fatal(err)
	}
	if got, err := folder.Stores.Analytics.Totals(t.Context(), ids); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}
