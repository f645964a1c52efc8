// Package stats answers queries about the clicks of a link or a workspace.
package stats

import (
	"cmp"
	"context"
	"encoding/csv"
	"io"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"time"

	"waypost/control/internal/access"
	"waypost/control/internal/config"
	"waypost/control/internal/fairqueue"
	"waypost/control/internal/links"
	"waypost/control/internal/paging"
	"waypost/shared/account"
	"waypost/shared/click"
	"waypost/shared/fault"
	"waypost/shared/sheet"
	"waypost/shared/store"
)

// Service reads statistics.
type Service struct {
	*config.Settings
	stores stores
	links  *links.Service
	// queue keeps one workspace's queries from holding up the others'.
	queue *fairqueue.Queue[click.Stats]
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
		queue: fairqueue.New[click.Stats](maxQueries, maxWait), downloads: fairqueue.New[struct{}](maxDownloads, maxWait),
	}
}

// Counting clicks takes memory and whole cores, so each control runs only a few queries at once.
const (
	maxQueries   = 3
	maxDownloads = 8
	maxWait      = 30 * time.Second
)

// Stats is statistics with the query that they answer.
type Stats struct {
	click.Stats
	Query click.Query
	// ShortURLs has the address of each link in Links or in the filters that is not deleted, by its id.
	ShortURLs map[string]string
}

// Parameters lists the names that Get and EachClick read.
func Parameters() []string { return append(click.Parameters(), "tag", "domain") }

// Get returns the statistics of one link or, for "", of the actor's workspace. The parameters are those
// of click.ParseQuery, with tag and domain; without tz, a user who is logged in gets their own time zone.
func (s *Service) Get(ctx context.Context, actor access.Actor, linkID string, parameters url.Values) (stats Stats, err error) {
	if stats.Query, err = s.query(ctx, actor, linkID, parameters); err != nil {
		return Stats{}, err
	}
	q := stats.Query
	key := linkID + "?" + parameters.Encode() + " in " + q.Zone.String() + " until " + q.To.String()
	stats.Stats, err = s.queue.Do(ctx, q.Workspace, key, func() (click.Stats, error) { return s.stores.Analytics.Stats(ctx, q) })
	if err != nil {
		return Stats{}, err
	}
	stats.ShortURLs, err = s.shortURLs(ctx, q.Workspace, stats.linkIDs())
	return stats, err
}

func (s *Service) query(ctx context.Context, actor access.Actor, linkID string, parameters url.Values) (click.Query, error) {
	workspace, err := s.workspaceFor(ctx, actor, linkID)
	if err != nil {
		return click.Query{}, err
	}
	values := url.Values{}
	maps.Copy(values, parameters)
	if values.Get("tz") == "" && actor.LoggedIn() {
		values.Set("tz", actor.User.TimeZone)
	}
	q, err := click.ParseQuery(values, s.Now())
	if err != nil {
		return q, err
	}
	for _, name := range []string{"tag", "domain"} {
		if len(values[name]) > 1 {
			return q, fault.Invalid(name, "Give %s only once.", name)
		}
	}
	q.Workspace, q.Link = workspace, linkID
	err = s.narrow(ctx, &q, values.Get("tag"), values.Get("domain"))
	return q, err
}

// narrow limits a query to the links that have a tag and a domain now. Either may be empty.
func (s *Service) narrow(ctx context.Context, q *click.Query, tag, domain string) error {
	if tag == "" && domain == "" {
		return nil
	}
	ids, err := s.links.MatchingIDs(ctx, q.Workspace, links.Filter{Tag: tag, Domain: domain})
	if q.Links != nil {
		ids = slices.DeleteFunc(ids, func(id string) bool { return !slices.Contains(q.Links, id) })
	}
	q.Links = ids
	return err
}

// linkIDs lists the links that the statistics name: the one in the filter, even without clicks, or else those in the ranking.
func (s *Stats) linkIDs() []string {
	for _, f := range s.Query.Filters {
		if f.Dimension == click.Link {
			return []string{f.Value}
		}
	}
	ids := make([]string, len(s.Links))
	for i, rank := range s.Links {
		ids[i] = rank.Name
	}
	return ids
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

// WriteCSV writes the statistics as one table: the totals, the series in the query's time zone, then each ranking.
func (s *Stats) WriteCSV(w io.Writer) error {
	count := func(n int64) string { return strconv.FormatInt(n, 10) }
	rows := [][]string{
		{"group", "name", "clicks", "visitors"},
		{"total", "all", count(s.Clicks), count(s.Visitors)},
		{"total", "bots", count(s.Bots), ""},
	}
	for _, p := range s.Series {
		rows = append(rows, []string{string(s.Query.Interval), p.Start.In(s.Query.Zone).Format(time.RFC3339), count(p.Clicks), count(p.Visitors)})
	}
	for _, d := range click.Dimensions() {
		for _, r := range s.Ranking(d) {
			if short, ok := s.ShortURLs[r.Name]; ok && d == click.Link {
				r.Name = short
			}
			rows = append(rows, []string{string(d), sheet.Guard(r.Name), count(r.Clicks), ""})
		}
	}
	return csv.NewWriter(w).WriteAll(rows)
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
