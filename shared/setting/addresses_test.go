package setting

import (
	"net/url"
	"testing"
)

func TestTheDefaultDomainsAddressesCannotLeadBack(t *testing.T) {
	for address, want := range map[string][2]bool{
		"example.com": {true, true}, "go.example:8443/key": {true, true}, "go.example/app": {true, true},
		"go.example": {false, true}, "https://GO.example/key": {false, false}, "mailto:a@example.com": {false, false},
	} {
		base := &url.URL{Scheme: "https", Host: "go.example"}
		root, notFound := Server{BaseURL: base, RootURL: address}, Server{BaseURL: base, NotFoundURL: address}
		if got := [2]bool{root.CheckAddresses() == nil, notFound.CheckAddresses() == nil}; got != want {
			t.Errorf("%s is accepted as the root and the not-found address: %v, want %v", address, got, want)
		}
	}
}
