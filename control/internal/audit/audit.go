// Package audit keeps a log of who changed what, for each workspace and for the administration.
//
// The catalog has no transaction across records. So an entry is stored before its change, as unconfirmed,
// and is confirmed or withdrawn afterwards. A crash can leave an unconfirmed entry, but no change without one.
package audit

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"waypost/control/internal/access"
	"waypost/control/internal/batch"
	"waypost/control/internal/config"
	"waypost/control/internal/paging"
	"waypost/control/internal/parallel"
	"waypost/control/internal/record"
	"waypost/shared/account"
	"waypost/shared/fault"
	"waypost/shared/store"
)

// Service writes and reads the logs.
type Service struct {
	*config.Settings
	stores stores
	// inserts joins the entries of concurrent requests into one write.
	inserts *batch.Group[[]store.AuditEntry, struct{}]
}

type stores struct {
	Entries    store.Table[store.AuditEntry]
	Users      store.Table[account.User]
	APIKeys    store.Table[account.APIKey]
	Workspaces store.Table[account.Workspace]
}

// New returns the service of one installation.
func New(settings *config.Settings, all store.Stores) *Service {
	s := &Service{Settings: settings, stores: stores{all.Audit, all.Users, all.APIKeys, all.Workspaces}}
	s.inserts = batch.NewGroup(func(ctx context.Context, requests [][]store.AuditEntry) ([]struct{}, error) {
		return make([]struct{}, len(requests)), s.stores.Entries.InsertMany(ctx, slices.Concat(requests...))
	})
	return s
}

// Around logs the events of the change that write makes. If the entries cannot be stored, write does not run.
func (s *Service) Around(ctx context.Context, actor access.Actor, write func() error, events ...Event) error {
	entries, err := s.insert(ctx, actor, events, true)
	if err != nil {
		return err
	}
	err = write()
	s.settle(ctx, entries, err)
	return err
}

// Append logs what has happened, in one write. It is for what overwrites nothing, such as new links or a login.
// The request must not be answered with success if this fails.
func (s *Service) Append(ctx context.Context, actor access.Actor, events ...Event) error {
	_, err := s.insert(ctx, actor, events, false)
	return err
}

func (s *Service) insert(ctx context.Context, actor access.Actor, events []Event, unconfirmed bool) ([]store.AuditEntry, error) {
	var entries []store.AuditEntry
	for _, e := range events {
		for i, log := range e.logs {
			entries = append(entries, store.AuditEntry{
				ID: newID(), Log: log, At: s.Now(), Actor: partyOf(actor), Action: e.subject.Type + "." + e.verb,
				Subject: e.subject, Changes: e.changes, Copy: i > 0, Unconfirmed: unconfirmed,
			})
		}
	}
	if len(entries) == 0 {
		return nil, nil
	}
	if _, err := s.inserts.Do(ctx, "", entries); err != nil {
		return nil, fmt.Errorf("writing the audit log: %w", err)
	}
	return entries, nil
}

// settle confirms the entries of a change that succeeded, and withdraws those of one that was refused.
// After any other failure the change may or may not be stored, so they stay unconfirmed.
func (s *Service) settle(ctx context.Context, entries []store.AuditEntry, outcome error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), store.WriteDeadline)
	defer cancel()
	for _, e := range entries {
		var err error
		if outcome == nil {
			_, err = s.stores.Entries.Update(ctx, e.ID, func(e *store.AuditEntry) error { e.Unconfirmed = false; return nil })
		} else if refused(outcome) {
			err = s.stores.Entries.Delete(ctx, e.ID)
		}
		if record.IgnoreNotFound(err) != nil {
			s.Log.Warn("an audit entry stays unconfirmed", "action", e.Action, "error", err)
		}
	}
}

func refused(err error) bool {
	if code := fault.From(err).Code; code != fault.Internal {
		return code != fault.Unavailable
	}
	return errors.Is(err, store.ErrStale) || errors.Is(err, store.ErrExists) || errors.Is(err, store.ErrNotFound)
}

// newID counts down with the time, since tables are read in the order of their ids.
func newID() string {
	return fmt.Sprintf("%016x%.6s", math.MaxInt64-time.Now().UnixNano(), rand.Text())
}

// The types of an entry's actor.
const (
	User         = "user"
	WorkspaceKey = "workspace_key"
	Operator     = "operator"
	Anonymous    = "anonymous"
	// Elsewhere stands for someone of a workspace that the reader is not in.
	Elsewhere = "elsewhere"
)

func partyOf(actor access.Actor) store.AuditParty {
	switch {
	case actor.User == nil:
		return store.AuditParty{Type: Anonymous}
	case actor.User.ID == "":
		return store.AuditParty{Type: Operator}
	case actor.Key == nil:
		return store.AuditParty{Type: User, ID: actor.User.ID}
	case actor.Key.OfWorkspace():
		return store.AuditParty{Type: WorkspaceKey, ID: actor.Key.ID, Name: actor.Key.Name}
	}
	return store.AuditParty{Type: User, ID: actor.User.ID, Key: actor.Key.Name}
}

// Erase deletes the log of a workspace. It checks no rights.
func (s *Service) Erase(ctx context.Context, workspace string) error {
	for {
		entries, err := s.stores.Entries.Find(ctx, record.ByWorkspace(workspace), "", paging.MaxSize)
		if err != nil || len(entries) == 0 {
			return err
		}
		failures := parallel.Each(len(entries), func(i int) error { return record.IgnoreNotFound(s.stores.Entries.Delete(ctx, entries[i].ID)) })
		if err := errors.Join(failures...); err != nil {
			return err
		}
	}
}

// Expire deletes the entries that are older than the retention.
func (s *Service) Expire(ctx context.Context) error {
	if s.AuditRetention == 0 {
		return nil
	}
	return s.stores.Entries.Expire(ctx, s.Now().Add(-s.AuditRetention))
}
