package webhooks

import (
	"context"
	"time"

	"waypost/control/internal/linkoption"
	"waypost/control/internal/links"
	"waypost/shared/link"
)

// linkData is a link as the API shows it, without its counts and its status.
type linkData struct {
	ID          string     `json:"id"`
	Key         string     `json:"key"`
	ShortURL    string     `json:"short_url"`
	URL         string     `json:"url"`
	Title       string     `json:"title"`
	Tags        []string   `json:"tags"`
	CreatedAt   time.Time  `json:"created_at"`
	ExpiresAt   *time.Time `json:"expires_at"`
	Workspace   string     `json:"workspace"`
	Domain      string     `json:"domain,omitempty"`
	HasPassword bool       `json:"has_password,omitempty"`
	link.Options
}

func (s *Service) dataOfLink(l link.Link) linkData {
	data := linkData{
		ID: l.ID, Key: l.Key, ShortURL: l.ShortURL(s.BaseURL), URL: l.URL, Title: l.Title, Tags: append([]string{}, l.Tags...),
		CreatedAt: l.CreatedAt, ExpiresAt: orNull(l.ExpiresAt), Workspace: l.Workspace, Domain: l.Domain,
		HasPassword: l.PasswordHash != "", Options: link.Options{Blocked: l.Blocked},
	}
	linkoption.Copy(&data.Options, &l.Options, linkoption.Editable...)
	return data
}

func (s *Service) linksChanged(ctx context.Context, change links.Change, changed []link.Link) error {
	eventType := [...]string{links.Created: linkCreated, links.Updated: linkUpdated, links.Deleted: linkDeleted}[change]
	return raise(ctx, s, changed[0].Workspace, eventType, changed, s.dataOfLink)
}
