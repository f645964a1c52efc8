package web

import (
	"testing"

	"waypost/control/internal/access"
	"waypost/shared/store"
	"waypost/shared/store/storetest"
)

func TestAMissedKeyThatNoAliasCanHaveLeadsToTheImport(t *testing.T) {
	stores := storetest.Standalone(t)
	in := installOn(t, stores)
	domains, err := in.app.Domains.ListAll(t.Context(), access.Operator(""))
	if err == nil {
		err = stores.Misses.Add(t.Context(), store.MissList(&domains[0]), []store.Miss{{Key: "app/ios", Visits: 2}, {Key: "2019/annual-report.pdf", Visits: 1}})
	}
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{`Create link<span class="unseen"> /app/ios`, `/import">Import link<span class="unseen"> /2019/annual-report.pdf`} {
		in.expectPage(t, in.request("GET /app/w/{workspace}/domains/{host}/missed", in.workspace, in.owner.Token), want)
	}
}
