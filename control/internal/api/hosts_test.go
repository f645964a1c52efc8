package api_test

import (
	"testing"
	"time"

	"waypost/e2e/stack"
	"waypost/shared/fault"
	"waypost/shared/link"
)

func TestWhatWasStoredWithAHostNoBrowserOpensCanStillBeChanged(t *testing.T) {
	bothSetups(t, func(t *testing.T, w *world) {
		admin := w.admin(t)
		made := shorten(t, admin.Client, `{"url":"example.com"}`)
		was, err := w.stores.Links.Get(t.Context(), made.ID)
		stack.Must(t, err)
		old := was
		old.URL = "http://192.168.0.257/"
		stack.Must(t, w.stores.Links.Replace(t.Context(), was, old))

		equal(t, "the destination", patch(t, admin.Client, made.api(), `{"title":"Router"}`).URL, old.URL)
		equal(t, "the title", patch(t, admin.Client, made.api(), `{"url":"http://192.168.0.257/","disabled":true}`).Title, "Router")
		refused(t, admin.Do(t, "PATCH", made.api(), `{"url":"http://192.168.0.258/"}`), fault.InvalidURL, "url")

		for _, host := range []string{"1.2.3.4.5", "3221225985"} {
			stack.Must(t, w.stores.BlockedHosts.Insert(t.Context(), link.BlockedHost{Host: host, CreatedAt: time.Now()}))
			admin.Do(t, "DELETE", "/api/v1/admin/blocked-hosts/"+host, "").Expect(t, 204)
		}
	})
}
