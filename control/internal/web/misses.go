package web

import (
	"cmp"

	"waypost/control/internal/misses"
)

type missesView struct {
	adminFrame
	Host, Self string
	Misses     []misses.Miss
}

// missedKeys shows those of the domain in the path or, in the administration, of the default domain. A post clears them.
func (x *request) missedKeys() (err error) {
	host := x.r.PathValue("host")
	if x.posted() {
		return x.finish(x.app.Misses.Clear(x.ctx(), x.actor, host), x.r.URL.Path, "The list starts again.")
	}
	view := missesView{Host: cmp.Or(host, x.app.BaseURL.Host), Self: x.r.URL.Path}
	if host == "" {
		view.adminFrame = x.adminFrame(nil, "")
	}
	if view.Misses, err = x.app.Misses.List(x.ctx(), x.actor, host); err != nil {
		return err
	}
	return x.show("missed-keys", "Missed keys", &view)
}
