package linkfile

import (
	"strings"

	"waypost/shared/link"
)

// Implied names the options that a link has because its old shortener behaves so, and not because its row says so.
// Earlier releases did not set them, so they count neither towards a row's content nor as a difference.
type Implied struct{ ForwardQuery, ForwardPath bool }

func (i Implied) addTo(o *link.Options) {
	o.ForwardQuery, o.ForwardPath = o.ForwardQuery || i.ForwardQuery, o.ForwardPath || i.ForwardPath
}

// Without returns the link without the implied options.
func (i Implied) Without(l link.Link) link.Link {
	l.ForwardQuery, l.ForwardPath = l.ForwardQuery && !i.ForwardQuery, l.ForwardPath && !i.ForwardPath
	return l
}

// implied returns what the layout implies, where the row does not say otherwise.
func (r *row) implied() Implied {
	return Implied{
		ForwardQuery: r.implies.ForwardQuery && r.cells[fieldForwardQuery] == "",
		ForwardPath:  r.implies.ForwardPath && r.cells[fieldForwardPath] == "" && takesPath(r.cells[fieldURL]),
	}
}

// takesPath is false for a destination without a host, such as mailto:help@example.com.
func takesPath(destination string) bool {
	_, notWeb := link.ParseDestination(destination)
	return notWeb == nil || strings.Contains(destination, "://")
}
