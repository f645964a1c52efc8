package shares

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"slices"
	"time"

	"waypost/control/internal/access"
	"waypost/control/internal/stats"
	"waypost/shared/click"
	"waypost/shared/fault"
	"waypost/shared/link"
	"waypost/shared/peer"
	"waypost/shared/secret"
	"waypost/shared/store"
)

// Open returns the share that has the token, if its page may be shown. The actor is whoever asks, for the rate limit.
func (s *Service) Open(ctx context.Context, actor access.Actor, token string) (Share, error) {
	unknown := fault.New(fault.NotFound, "These statistics are not shared, or no longer. Ask whoever sent you the address for a new one.")
	stored, err := s.stores.Shares.GetUnique(ctx, secret.Hash(token))
	if errors.Is(err, store.ErrNotFound) {
		return Share{}, unknown
	} else if err != nil {
		return Share{}, err
	}
	var shared link.Link
	if stored.Link != "" {
		if shared, err = s.stores.Links.Get(ctx, stored.Link); err != nil && !errors.Is(err, store.ErrNotFound) {
			return Share{}, err
		}
	}
	share := s.view(stored, shared)
	switch share.Status {
	case Expired:
		return Share{}, fault.New(fault.Gone, "This shared page has expired. Ask whoever sent you the address for a new one.")
	case LinkGone:
		return Share{}, unknown
	case Active:
	}
	// A guest's queries wait in the same line as those of the workspace's members.
	if err := s.access.Limit(ctx, "shared", share.ID+":"+peer.Subscriber(actor.Address), store.Rate{Count: 240, Per: time.Minute}); err != nil {
		return Share{}, err
	}
	// A link's page ends with the block of its link. A tag's would go on showing the heading that its maker wrote.
	if share.Tag != "" {
		if blocked, err := s.links.WorkspaceBlocked(ctx, share.Workspace); blocked || err != nil {
			return Share{}, cmp.Or(err, error(unknown))
		}
	}
	return share, nil
}

// Allows reports whether a guest may give this value to a parameter of stats.Get. What selects or groups links by their
// other tags, their domain or their destination is left out, since its answer would tell of those.
func (share Share) Allows(name, value string) bool {
	switch name {
	case "from", "to", "interval", "tz", "bots", "compare", "event":
		return true
	case "group":
		return share.Tag != "" && value == string(click.Link)
	case string(click.Link):
		return share.Tag != ""
	}
	return slices.Contains(click.Dimensions(), click.Dimension(name))
}

// Stats returns the statistics of a share from Open. It ignores the parameters that the share does not allow.
func (s *Service) Stats(ctx context.Context, share Share, parameters url.Values) (stats.Stats, error) {
	narrowed := url.Values{}
	for name := range parameters {
		if value := parameters.Get(name); share.Allows(name, value) {
			narrowed.Set(name, value)
		}
	}
	if share.Tag != "" {
		narrowed.Set("tag", share.Tag)
	}
	return s.stats.Get(ctx, access.Guest(share.Workspace), share.Link, narrowed)
}
