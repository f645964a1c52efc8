// Package worldmap shades the countries of the world by a count.
//
// outlines.json holds the 1:110m country outlines of Natural Earth, which are in the public domain, as
// packaged by world-atlas 2.0.2. They are drawn in the Natural Earth projection centred on 11° E, without
// Antarctica, and rounded to a grid of 1000 by 464. A country too small for that scale is a point.
package worldmap

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"math"

	"golang.org/x/text/language"
	"golang.org/x/text/language/display"
)

//go:embed outlines.json
var outlines string

// Shades is the number of steps from the smallest count to the greatest.
const Shades = 5

// Country is an SVG outline or, where that is empty, a point.
type Country struct {
	Code    string `json:"code"`
	Outline string `json:"outline"`
	X       int    `json:"x"`
	Y       int    `json:"y"`
}

// Map is every country. It is safe for concurrent use.
type Map []Country

// Load reads the embedded outlines.
func Load() (Map, error) {
	var m Map
	if err := json.Unmarshal([]byte(outlines), &m); err != nil {
		return nil, fmt.Errorf("read the world map: %w", err)
	}
	return m, nil
}

// Area is a country with its count.
type Area struct {
	Country
	Count int64
	// Shade is 0 for no count, else 1 to Shades.
	Shade int
}

// Shade gives each country its count, by ISO code. Shades follow the square root, since one country often has most.
// Points without a count are left out.
func (m Map) Shade(counts map[string]int64) []Area {
	var most int64
	for _, c := range m {
		most = max(most, counts[c.Code])
	}
	areas := make([]Area, 0, len(m))
	for _, c := range m {
		area := Area{Country: c, Count: counts[c.Code]}
		if area.Count > 0 {
			area.Shade = int(math.Ceil(Shades * math.Sqrt(float64(area.Count)/float64(most))))
		} else if c.Outline == "" {
			continue
		}
		areas = append(areas, area)
	}
	return areas
}

// Name returns the English name of the country with an ISO code, or the code where it names none.
func Name(code string) string {
	region, err := language.ParseRegion(code)
	if err != nil {
		return code
	}
	if name := display.English.Regions().Name(region); name != "" {
		return name
	}
	return code
}
