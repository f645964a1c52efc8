package redirect

import (
	"waypost/edge/internal/clicks"
	"waypost/shared/link"
)

// withClickID returns the destination with the id of this visit's click.
func (h *Handler) withClickID(location []byte, v *clicks.Visit) []byte {
	c := v.Click()
	h.Classifier.Describe(&c, v.Addr, v.Agent, v.Referrer, v.Language)
	return []byte(link.WithClickID(string(location), h.clickIDs.Issue(&c)))
}
