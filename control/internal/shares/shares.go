// Package shares gives people without an account a read-only page with the statistics of one link or one tag.
package shares

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"waypost/control/internal/access"
	"waypost/control/internal/audit"
	"waypost/control/internal/config"
	"waypost/control/internal/input"
	"waypost/control/internal/links"
	"waypost/control/internal/paging"
	"waypost/control/internal/record"
	"waypost/control/internal/stats"
	"waypost/shared/account"
	"waypost/shared/fault"
	"waypost/shared/link"
	"waypost/shared/secret"
	"waypost/shared/store"
)

const (
	// PathPrefix is the path of a shared page, up to its token.
	PathPrefix  = "/_/shared/"
	tokenPrefix = "wpv"
	maxShares   = 1000
	// keptExpired is how long an expired share is still listed, and its page says that it has expired.
	keptExpired = 30 * 24 * time.Hour
)

// Service manages shares and answers their pages.
type Service struct {
	*config.Settings
	stores stores
	access *access.Service
	logged audit.Table[account.Share]
	links  *links.Service
	stats  *stats.Service
}

type stores struct {
	Shares store.Table[account.Share]
	Links  store.Links
}

// New returns the service of one installation.
func New(settings *config.Settings, all store.Stores, access *access.Service, log *audit.Service, links *links.Service, stats *stats.Service) *Service {
	s := &Service{
		Settings: settings, stores: stores{all.Shares, all.Links}, access: access,
		logged: audit.Logged(log, all.Shares, snapshot), links: links, stats: stats,
	}
	links.ObserveTags(s.followTag)
	return s
}

func snapshot(share account.Share) audit.Snapshot {
	return audit.Snapshot{Type: "share", ID: share.ID, Name: cmp.Or(share.Name, share.Tag), Workspace: share.Workspace, Fields: []audit.Field{
		audit.Value("link", share.Link), audit.Value("tag", share.Tag), audit.Value("name", share.Name), audit.Value("expires_at", share.ExpiresAt),
	}}
}

// Status says whether a share's page opens.
type Status string

// The statuses. A share is LinkGone while its link is deleted, blocked or in another workspace.
const (
	Active   Status = "active"
	Expired  Status = "expired"
	LinkGone Status = "link_gone"
)

// Share is a share as its workspace sees it.
type Share struct {
	account.Share
	Status Status
	// ShortURL is the address of the shared link, unless that is gone.
	ShortURL string
	// URL is that of the page. It holds the token, so only Create knows it.
	URL string
}

// Input is a new share of either a link, by its id, or a tag. Without an expiry it lasts until it is revoked.
type Input struct {
	Link, Tag, Name string
	Expiry          input.Expiry
}

// Create shares a link of any workspace that the actor edits, or a tag of the one that they act in.
func (s *Service) Create(ctx context.Context, actor access.Actor, in Input) (_ Share, err error) {
	token := secret.NewToken(tokenPrefix)
	share := account.Share{
		ID: secret.NewID(), Hash: secret.Hash(token), Workspace: actor.Workspace,
		Link: in.Link, Tag: strings.TrimSpace(in.Tag), CreatedBy: actor.ID(), CreatedAt: s.Now(),
	}
	var shared link.Link
	switch {
	case share.Link == "":
		err = s.checkTag(ctx, actor, share.Tag)
	case share.Tag != "":
		err = fault.Invalid("tag", "Give a link or a tag, not both.")
	default:
		shared, err = s.links.Authorized(ctx, actor, share.Link, account.Editor)
		share.Workspace, err = shared.Workspace, cmp.Or(err, access.Owner{Workspace: shared.Workspace}.CheckStats())
	}
	if err != nil {
		return Share{}, err
	}
	if shared.Blocked {
		return Share{}, fault.New(fault.Forbidden, "A blocked link cannot be shared.")
	}
	if strings.TrimSpace(in.Name) != "" {
		if share.Name, err = input.Text("name", in.Name, input.MaxName); err != nil {
			return Share{}, err
		}
	}
	if share.ExpiresAt, err = in.Expiry.Resolve(time.Time{}, share.CreatedAt, time.Time{}); err != nil {
		return Share{}, err
	}
	if err := record.CheckLimit(ctx, s.stores.Shares, record.ByWorkspace(share.Workspace), maxShares, "shared pages in a workspace"); err != nil {
		return Share{}, err
	}
	created := s.view(share, shared)
	created.URL = s.BaseURL.String() + PathPrefix + token
	return created, s.logged.Insert(ctx, actor, share)
}

func (s *Service) checkTag(ctx context.Context, actor access.Actor, tag string) error {
	if err := actor.Need(account.Editor); err != nil {
		return err
	}
	if tag == "" {
		return fault.Invalid("tag", "Give the id of a link, or a tag.").OnPages("Choose a tag.")
	}
	count, err := s.links.CountTagged(ctx, actor, tag)
	if err == nil && count == 0 {
		return fault.Invalid("tag", "No link has the tag %.50q.", tag)
	}
	return err
}

// view takes the share's link, which is the zero link if there is none.
func (s *Service) view(share account.Share, l link.Link) Share {
	v := Share{Share: share, Status: Active}
	if l.Workspace == share.Workspace && !l.Blocked {
		v.ShortURL = l.ShortURL(s.BaseURL)
	} else if share.Link != "" {
		v.Status = LinkGone
	}
	if share.Expired(s.Now()) {
		v.Status = Expired
	}
	return v
}

// List returns the shares of the actor's workspace, newest first.
func (s *Service) List(ctx context.Context, actor access.Actor) ([]Share, error) {
	if err := actor.Need(account.Viewer); err != nil {
		return nil, err
	}
	all, err := s.stores.Shares.All(ctx, record.ByWorkspace(actor.Workspace))
	if err != nil {
		return nil, err
	}
	var ids []string
	for _, share := range all {
		if share.Link != "" {
			ids = append(ids, share.Link)
		}
	}
	byID, err := s.linksByID(ctx, ids)
	views := make([]Share, 0, len(all))
	for _, share := range slices.Backward(all) {
		views = append(views, s.view(share, byID[share.Link]))
	}
	return views, err
}

func (s *Service) linksByID(ctx context.Context, ids []string) (map[string]link.Link, error) {
	byID := map[string]link.Link{}
	for some := range slices.Chunk(ids, paging.MaxSize) {
		found, err := s.stores.Links.GetMany(ctx, some)
		if err != nil {
			return nil, err
		}
		for _, l := range found {
			byID[l.ID] = l
		}
	}
	return byID, nil
}

// Revoke ends a share at once. Any editor of its workspace may.
func (s *Service) Revoke(ctx context.Context, actor access.Actor, id string) error {
	if err := actor.NeedAccount(); err != nil {
		return err
	}
	share, err := s.stores.Shares.Get(ctx, id)
	if err != nil {
		return record.OrNotFound(err, "share")
	}
	if err := s.access.Authorize(ctx, actor, access.Owner{Workspace: share.Workspace}, account.Editor, "share"); err != nil {
		return err
	}
	return record.OrNotFound(s.logged.Delete(ctx, actor, id), "share")
}

// followTag gives a tag's shares its new name. Without one they end, so that they never show links that were not meant.
func (s *Service) followTag(ctx context.Context, actor access.Actor, name, newName string) error {
	all, err := s.stores.Shares.All(ctx, record.ByWorkspace(actor.Workspace))
	if err != nil {
		return err
	}
	for _, share := range slices.DeleteFunc(all, func(share account.Share) bool { return share.Tag != name }) {
		if newName == "" {
			err = s.logged.Delete(ctx, actor, share.ID)
		} else {
			_, err = s.logged.Update(ctx, actor, share.ID, func(share *account.Share) error { share.Tag = newName; return nil })
		}
		if record.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return nil
}

// DeleteExpired removes the shares that expired long ago.
func (s *Service) DeleteExpired(ctx context.Context) error {
	return s.stores.Shares.Expire(ctx, s.Now().Add(-keptExpired))
}
