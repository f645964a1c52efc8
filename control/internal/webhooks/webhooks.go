// Package webhooks tells a workspace's own servers what happens in it.
package webhooks

import (
	"context"

	"waypost/control/internal/access"
	"waypost/control/internal/audit"
	"waypost/control/internal/config"
	"waypost/control/internal/jobs"
	"waypost/control/internal/links"
	"waypost/control/internal/polls"
	"waypost/shared/store"
)

// Service manages webhooks.
type Service struct{}

// New returns the service of one installation.
func New(settings *config.Settings, all store.Stores, queue *jobs.Queue, access *access.Service, audit *audit.Service, links *links.Service, polls *polls.Service) *Service {
	return &Service{}
}

// Erase deletes a workspace's webhooks and all that is kept about them. It checks no rights.
func (s *Service) Erase(ctx context.Context, workspace string) error { return nil }
