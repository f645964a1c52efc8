package storetest

import (
	"slices"
	"testing"

	"waypost/shared/link"
	"waypost/shared/store"
)

func keysBeneathAreFound(t *testing.T, c store.Catalog) {
	domain, alias := aliasesOn()
	_, elsewhere := aliasesOn()
	own, deleted := alias("docs/own"), alias("docs/deleted")
	own.Workspace, deleted.DeletedAt = "asker", deleted.CreatedAt
	result(c.Links.Create(t.Context(), []link.Link{
		alias("docs"), alias("docs/a"), alias("Docs/b/c"), alias("DOCS/я"), alias("docs.x"), alias("docs0"), alias("docsy/a"), own, deleted, elsewhere("docs/far"),
	})).ok(t)
	beneath := func(limit int, keys ...string) (found []string) {
		var names []link.Name
		for _, key := range keys {
			names = append(names, link.Name{Domain: domain, Key: key})
		}
		for _, h := range result(c.Keys.Beneath(t.Context(), names, own.Workspace, limit)).ok(t) {
			found = append(found, h.Link.Key)
		}
		return slices.Sorted(slices.Values(found))
	}
	for _, key := range []string{"docs", "Docs"} {
		if got, want := beneath(10, "nothing", key), []string{"DOCS/я", "Docs/b/c", "docs/a", "docs/deleted"}; !slices.Equal(got, want) {
			t.Errorf("beneath %s are %q, want %q", key, got, want)
		}
	}
	if few, none := beneath(3, "Docs", "docsy"), beneath(10, "doc", "docs/a"); len(few) != 3 || len(none) != 0 {
		t.Errorf("a limit of 3 gives %q, and keys with nothing beneath them give %q", few, none)
	}
}
