package storage

import (
	"net/http"
	"strings"
	"testing"

	"waypost/e2e/stack"
	"waypost/shared/poll"
	"waypost/shared/store"
	"waypost/shared/store/sqlite"
	"waypost/shared/store/storetest"
)

func TestAFullPollRefusesTheVoteAndShowsItsResults(t *testing.T) {
	s := stack.Start(t, stack.Options{})
	folder, err := sqlite.Open(t.Context(), s.StorageFlags()[1])
	stack.Must(t, err)
	defer folder.Close()
	p := storetest.RankedPoll(t, folder.Stores)
	stack.Must(t, folder.Stores.Tallies.ResumeParts(t.Context(), p.Gate(), store.OnePart(storetest.LargeTally(p.ID, poll.MaxCounters-1, 5))))

	path := "/api/v1/polls/" + p.ID
	s.Client().Post(t, path+"/vote", ballot).Expect(t, http.StatusOK)
	refusal := s.Client().Post(t, path+"/vote", ballot).Expect(t, http.StatusConflict).Body
	results := s.Client().Get(t, path+"/results").Expect(t, http.StatusOK).Body
	if !strings.Contains(refusal, "This poll is full") || !strings.Contains(results, `"voters":6`) {
		t.Errorf("the refusal is %s, and the results are %s", refusal, results)
	}
}
