package backup

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"waypost/shared/poll"
	"waypost/shared/store"
	"waypost/shared/store/storetest"
)

func TestATallyOfAnySizeInAVersion1ArchiveIsRestoredAndBackedUpInPieces(t *testing.T) {
	ctx, p := t.Context(), poll.Poll{ID: "Poll123"}
	tally := storetest.LargeTally(p.ID, 400_001, 30_000)
	line, err := json.Marshal(entry{Poll: &p, Tally: &store.TallyCopy{Tally: tally}})
	must(t, err)
	file := packed(t, fmt.Sprint(firstLine, string(line), `{"end":{"polls":1}}`))

	cluster, standalone := storetest.Cluster(t, storetest.Engines(t)), storetest.Standalone(t)
	must(t, Restore(ctx, cluster, bytes.NewReader(file), nil))
	file = archiveOf(t, cluster)
	must(t, Restore(ctx, standalone, bytes.NewReader(file), nil))
	storetest.WantTally(t, standalone, tally)
	for line := range strings.Lines(unpacked(t, file)) {
		if len(line) > 1<<20 {
			t.Errorf("a line has %d bytes: %.60s", len(line), line)
		}
	}
}

func TestAPollWithOnlyAnArchivedTallyKeepsItAndLoosePiecesGo(t *testing.T) {
	ctx, first, second := t.Context(), storetest.Standalone(t), storetest.Standalone(t)
	body, err := json.Marshal(sampleTally())
	must(t, err, Restore(ctx, first, bytes.NewReader(packed(t, firstLine+`{"tally_piece":{"id":"gone/1","piece_of":"gone"}} {"poll":{"id":"Poll123"}}
		{"record":{"table":"tally_copies","id":"Poll123","body":`+string(body)+`}} {"end":{"polls":1,"records":1}}`)), nil))
	must(t, Restore(ctx, second, bytes.NewReader(archiveOf(t, first)), nil))
	storetest.WantTally(t, second, sampleTally())
	copies, err := first.TallyCopies.All(ctx, store.Where{})
	must(t, err)
	same(t, "the archived tallies", copies, []poll.Tally{sampleTally()})
}
