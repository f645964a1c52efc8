package lookup_test

import (
	"log/slog"
	"testing"

	"waypost/edge/internal/lookup"
	"waypost/shared/link"
	"waypost/shared/store"
	"waypost/shared/store/storetest"
)

func TestAFormerDomainServesTheDefaultOneOnlyAsTheBaseURL(t *testing.T) {
	storetest.BothSetups(t, func(t *testing.T, stores store.Stores) {
		servesDefault := map[string]bool{"old.example": false, "base.example": true}
		for host := range servesDefault {
			if err := stores.Domains.Insert(t.Context(), link.Domain{Host: host}); err != nil {
				t.Fatal(err)
			}
		}
		directory := lookup.NewSitesCache(stores.Tables, slog.New(slog.DiscardHandler))
		directory.DefaultHost = "base.example"
		if err := directory.Read(t.Context()); err != nil {
			t.Fatal(err)
		}
		current, err := directory.Current()
		if err != nil {
			t.Fatal(err)
		}
		for host, want := range servesDefault {
			if got := current.Domain([]byte(host+":8080")) == nil; got != want {
				t.Errorf("%s serves the default domain: %v, want %v", host, got, want)
			}
		}
	})
}
