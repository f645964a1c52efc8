package storetest

import (
	"crypto/rand"
	"fmt"
	"strings"
	"testing"

	"waypost/shared/link"
	"waypost/shared/store"
	"waypost/shared/store/internal/keyrow"
)

// aliasesOn returns a function that makes links of one workspace on a domain of their own.
func aliasesOn() (domain string, alias func(key string) link.Link) {
	domain = strings.ToLower(rand.Text()) + ".example"
	return domain, func(key string) link.Link {
		l := sampleLink(domain)
		l.Name, l.KeyChosen = link.Name{Domain: domain, Key: key}, true
		return l
	}
}

// wantFound visits all keys in one call. An empty value means that nothing is found.
func wantFound(t *testing.T, c store.Catalog, domain string, want map[string]string) {
	t.Helper()
	var names []link.Name
	for key := range want {
		names = append(names, link.Name{Domain: domain, Key: key})
	}
	for i, h := range result(c.Keys.Find(t.Context(), names)).ok(t) {
		var got string
		if h.Link != nil {
			got = h.Link.Key
		}
		if got != want[names[i].Key] {
			t.Errorf("%q finds %q, want %q", names[i].Key, got, want[names[i].Key])
		}
	}
}

func visitsIgnoreCase(t *testing.T, c store.Catalog) {
	domain, alias := aliasesOn()
	deleted := func(key, workspace string) link.Link {
		l := alias(key)
		l.Workspace, l.DeletedAt = workspace, l.CreatedAt
		return l
	}
	spring, generated := alias("Spring"), alias("aB3xYz")
	generated.KeyChosen = false
	addLinks(t, c, spring, generated, alias("cD4xYz"), alias("Οδός"), alias("Two"), alias("TWO"), alias("own"), alias("Own"),
		alias("Mine"), deleted("mine", domain), deleted("MINE", domain), deleted("Gone", domain),
		alias("Held"), deleted("held", "other"), alias("Kept"), deleted("KEPT", "other"))
	wantFound(t, c, domain, map[string]string{
		"spring": "Spring", "Spring": "Spring", "sPRING": "", "ab3xyz": "", "aB3xYz": "aB3xYz", "cd4xyz": "cD4xYz", "οδόσ": "Οδός",
		"two": "", "Two": "Two", "own": "own", "mine": "Mine", "gone": "", "Gone": "", "held": "", "kept": "",
	})
	wantFound(t, c, "other."+domain, map[string]string{"spring": ""})

	renamed := spring
	renamed.Key, renamed.Revision = "Autumn", 1
	must(t, c.Links.Replace(t.Context(), spring, renamed))
	wantFound(t, c, domain, map[string]string{"spring": "", "autumn": "Autumn"})
}

func crowdsHideNothing(t *testing.T, c store.Catalog) {
	domain, alias := aliasesOn()
	links, want := []link.Link{alias("Zebra")}, map[string]string{"zebra": "Zebra", "abcdefg": ""}
	for capitals := 1; capitals < 1<<7; capitals++ {
		key := []byte("abcdefg")
		for i := range key {
			key[i] -= byte(capitals >> i & 1 * ('a' - 'A'))
		}
		links = append(links, alias(string(key)))
	}
	for i := range 10 * keyrow.MostAlike {
		links, want[fmt.Sprint("key", i)] = append(links, alias(fmt.Sprint("Key", i))), fmt.Sprint("Key", i)
	}
	addLinks(t, c, links...)
	wantFound(t, c, domain, want)
}
