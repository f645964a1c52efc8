// Package stats answers queries about the clicks and conversions of a link, a campaign or a workspace.
package stats

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"time"

	"waypost/control/internal/access"
	"waypost/control/internal/config"
	"waypost/control/internal/fairqueue"
	"waypost/control/internal/links"
	"waypost/control/internal/paging"
	"waypost/shared/account"
	"waypost/shared/click"
	"waypost/shared/store"
)

// Service reads statistics.
type Service struct {
	*config.Settings
	stores stores
	links  *links.Service
	// queue keeps one workspace's queries from holding up the others'.
	queue *fairqueue.Queue[Stats]
	// downloads does the same for streams of clicks, each of which holds a page of them while its client reads.
	downloads *fairqueue.Queue[struct{}]
	// pageSize is MaxClicks, which tests lower.
	pageSize int
}

type stores struct {
	Analytics store.Analytics
	Links     store.Links
}

// New returns the service of one installation.
func New(settings *config.Settings, all store.Stores, links *links.Service) *Service {
	own := stores{all.Analytics, all.Links}
	return &Service{
		Settings: settings, stores: own, links: links, pageSize: MaxClicks,
		queue: fairqueue.New[Stats](maxQueries, maxWait), downloads: fairqueue.New[struct{}](maxDownloads, maxWait),
	}
}

// Counting clicks takes memory and whole cores, so each control runs only a few queries at once.
const (
	maxQueries   = 3
	maxDownloads = 8
	maxWait      = 30 * time.Second
)

// Stats is statistics with the query that they answer. Its Groups have the most clicks first.
type Stats struct {
	click.Stats
	Query click.Query
	// GroupBy is what the Groups are, if there are any.
	GroupBy Grouping
	// Previous is set if a comparison was asked for.
	Previous *Period
	// ShortURLs has the address of each link in Links, in Groups or in the filters that is not deleted, by its id.
	ShortURLs map[string]string
}

// Period is the sums and series of the span that statistics are compared with.
type Period struct {
	From     time.Time `json:"from"`
	To       time.Time `json:"to"`
	Clicks   int64     `json:"clicks"`
	Bots     int64     `json:"bots"`
	Visitors int64     `json:"visitors"`
	Scans    int64     `json:"scans"`
	click.Outcome
	Series []click.Point `json:"series" nullable:"false"`
	Groups []click.Group `json:"groups,omitzero" nullable:"false" doc:"The same groups as in the statistics, in their order."`
}

// ClickParameters lists the names that EachClick reads.
func ClickParameters() []string { return append(click.Parameters(), selectors()...) }

// Parameters lists the names that Get reads.
func Parameters() []string { return append(ClickParameters(), "group", "compare") }

// Get returns the statistics of one link or, for "", of the actor's workspace. Without tz, a user who is logged in gets their own time zone.
func (s *Service) Get(ctx context.Context, actor access.Actor, linkID string, parameters url.Values) (Stats, error) {
	r, err := s.request(ctx, actor, linkID, parameters)
	if err != nil {
		return Stats{}, err
	}
	q := &r.query
	key := linkID + "?" + parameters.Encode() + " in " + q.Zone.String() + " until " + q.To.String()
	stats, err := s.queue.Do(ctx, q.Workspace, key, func() (Stats, error) { return s.count(ctx, r) })
	if err != nil {
		return Stats{}, err
	}
	stats.ShortURLs, err = s.shortURLs(ctx, q.Workspace, stats.linkIDs())
	return stats, err
}

func (s *Service) count(ctx context.Context, r request) (stats Stats, err error) {
	stats.GroupBy = r.groupBy
	if stats.Stats, stats.Query, err = s.countWithGroups(ctx, r); err != nil || !r.compare {
		return stats, err
	}
	q := stats.Query.Previous()
	before, err := s.stores.Analytics.Stats(ctx, q)
	stats.Previous = &Period{
		From: q.From.UTC(), To: q.To.UTC(), Clicks: before.Clicks, Bots: before.Bots, Visitors: before.Visitors, Scans: before.Scans(),
		Outcome: before.Outcome, Series: before.Series, Groups: before.Groups,
	}
	return stats, err
}

// linkIDs lists the links that the statistics name, also those that are asked for and have no clicks.
func (s *Stats) linkIDs() (ids []string) {
	for _, rank := range s.Links {
		ids = append(ids, rank.Name)
	}
	if s.GroupBy == ByLink {
		for _, group := range s.Groups {
			ids = append(ids, group.Name)
		}
	}
	if s.Query.Link == "" && len(s.Query.Links) <= click.MaxGroups {
		ids = append(ids, namedLinks(&s.Query)...)
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

func (s *Service) workspaceFor(ctx context.Context, actor access.Actor, linkID string) (string, error) {
	if linkID == "" {
		return actor.Workspace, actor.Need(account.Viewer)
	}
	l, err := s.links.Authorized(ctx, actor, linkID, account.Viewer)
	return l.Workspace, cmp.Or(err, access.Owner{Workspace: l.Workspace}.CheckStats())
}

func (s *Service) shortURLs(ctx context.Context, workspace string, ids []string) (map[string]string, error) {
	urls := map[string]string{}
	for some := range slices.Chunk(ids, paging.MaxSize) {
		found, err := s.stores.Links.GetMany(ctx, some)
		if err != nil {
			return nil, err
		}
		for _, l := range found {
			if l.Workspace == workspace {
				urls[l.ID] = l.ShortURL(s.BaseURL)
			}
		}
	}
	return urls, nil
}

// RollUp sums the days whose clicks have changed.
func (s *Service) RollUp(ctx context.Context) error { return s.stores.Analytics.RollUp(ctx, s.Now()) }

// ExpireClicks applies the retention.
func (s *Service) ExpireClicks(ctx context.Context) error {
	if s.ClickRetention == 0 {
		return nil
	}
	return s.stores.Analytics.Expire(ctx, s.Now().Add(-s.ClickRetention))
}
