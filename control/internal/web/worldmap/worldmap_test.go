package worldmap_test

import (
	"testing"

	"waypost/control/internal/web/worldmap"
)

func TestCountriesAreShadedByTheirCounts(t *testing.T) {
	world, err := worldmap.Load()
	if err != nil {
		t.Fatal(err)
	}
	shades := map[string]int{}
	for _, area := range world.Shade(map[string]int64{"DE": 1000, "SG": 1, "unknown": 1e9}) {
		shades[area.Code] = area.Shade
	}
	for code, want := range map[string]int{"DE": worldmap.Shades, "SG": 1, "FR": 0} {
		if got, drawn := shades[code]; !drawn || got != want {
			t.Errorf("%s: drawn = %v with shade %d, want shade %d", code, drawn, got, want)
		}
	}
	if _, drawn := shades["MT"]; drawn {
		t.Error("a point without a count is drawn")
	}
	for _, country := range world {
		if worldmap.Name(country.Code) == country.Code {
			t.Errorf("%s has no name", country.Code)
		}
	}
}
