package classify_test

import (
	"bytes"
	"errors"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/maxmind/mmdbwriter"
	"github.com/maxmind/mmdbwriter/mmdbtype"

	"waypost/shared/click"
	"waypost/shared/click/classify"
)

func TestAnOperatorsDatabaseAddsCitiesAndLeavesTheRestToTheBuiltInOne(t *testing.T) {
	tree, err := mmdbwriter.New(mmdbwriter.Options{DatabaseType: "Test-City"})
	if err != nil {
		t.Fatal(err)
	}
	var database bytes.Buffer
	insertErr := tree.Insert(&net.IPNet{IP: net.IP{8, 8, 8, 0}, Mask: net.CIDRMask(24, 32)}, mmdbtype.Map{
		"country": mmdbtype.Map{"iso_code": mmdbtype.String("SE")},
		"city":    mmdbtype.Map{"names": mmdbtype.Map{"en": mmdbtype.String("Malmö")}},
	})
	_, writeErr := tree.WriteTo(&database)
	file := filepath.Join(t.TempDir(), "cities.mmdb")
	saveErr := os.WriteFile(file, database.Bytes(), 0o600)
	c, err := classify.New(file)
	if err := errors.Join(insertErr, writeErr, saveErr, err); err != nil {
		t.Fatal(err)
	}
	for address, want := range map[string]classify.Place{
		"8.8.8.8":  {Country: "SE", City: "Malmö"},
		"8.8.8.9":  {Country: "SE", City: "Malmö"},
		"8.8.4.4":  {Country: "US", City: click.Unknown},
		"10.0.0.1": {Country: click.Unknown, City: click.Unknown},
	} {
		if got := c.Place(netip.MustParseAddr(address)); got != want {
			t.Errorf("%s is in %v, want %v", address, got, want)
		}
	}
}

func TestAFileThatIsNoDatabaseNamesItsSetting(t *testing.T) {
	if _, err := classify.New("place_test.go"); err == nil || !strings.Contains(err.Error(), "--geoip-db") {
		t.Errorf("got %v", err)
	}
}
