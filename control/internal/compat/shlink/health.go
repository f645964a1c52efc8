package shlink

import (
	"net/http"

	"waypost/control/internal/caller"
)

// release is the version of Shlink whose API this is. Clients compare it to decide what they may call.
const release = "5.1.5"

type health struct {
	Status    string       `json:"status"`
	Version   string       `json:"version"`
	ReleaseID string       `json:"releaseId"`
	Links     projectLinks `json:"links"`
}

type projectLinks struct {
	About   string `json:"about"`
	Project string `json:"project"`
}

// health fails while the catalog cannot be read. Anyone may ask, so it goes by the domains, which are read once a second at most.
func (q *request) health() error {
	site := q.app.BaseURL.String()
	status, body := http.StatusOK, health{Status: "pass", Version: release, ReleaseID: "Waypost " + q.version, Links: projectLinks{site, site}}
	if _, err := q.app.Domains.Hosts(q.ctx); err != nil {
		caller.Of(q.r).Cause = err
		status, body.Status = http.StatusServiceUnavailable, "fail"
	}
	writeJSON(q.w, status, "application/health+json", body)
	return nil
}
