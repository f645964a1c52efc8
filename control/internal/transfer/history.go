package transfer

import (
	"cmp"
	"context"
	"fmt"
	"hash/maphash"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/cespare/xxhash/v2"

	"waypost/control/internal/linkfile"
	"waypost/control/internal/parallel"
	"waypost/control/internal/record"
	"waypost/shared/click"
	"waypost/shared/click/classify"
	"waypost/shared/fault"
	"waypost/shared/link"
)

const (
	// MaxImportClicks is the most single clicks in one file, and maxSources the most links that such a file may name.
	MaxImportClicks = 10_000_000
	maxSources      = 1_000_000
	maxCityBytes    = 100
	// clockSlack allows for an old server that logged its local time.
	clockSlack = 24 * time.Hour
)

// history collects the single clicks of a file, and which links they belong to.
type history struct {
	sources []source
	// places finds a source by a hash of its name, which is as long as the file makes it.
	places    map[uint64]int
	clicks    sorter
	read      int
	converter *classify.Converter
	// expired and undated are the clicks that are older than the retention, and those without a usable time.
	expired, undated omission
}

// source is a link of the old server.
type source struct {
	// name is its link's name here. It is empty unless its row was created or unchanged.
	name link.Name
	// stated is the total in its row, and logged the number of its single clicks.
	stated, logged int64
	// line is where it first appears.
	line int
	// linkID is set once the whole file is read, if the link is still the workspace's.
	linkID string
}

// omission counts the clicks that are left out for one reason.
type omission struct{ firstLine, clicks int }

func (o *omission) add(line int) { o.firstLine, o.clicks = cmp.Or(o.firstLine, line), o.clicks+1 }

func (im *importer) reportOmission(o omission, why string) {
	if o.clicks > 0 {
		im.report.ClicksLeftOut += o.clicks
		im.report.note(o.firstLine, fmt.Sprintf("%s Clicks left out for this reason: %d.", why, o.clicks))
	}
}

// placeOf returns the index of a source, which it adds if it is new.
func (im *importer) placeOf(name linkfile.Source, line int) (int, error) {
	h, hash := &im.history, maphash.Comparable(im.seed, name)
	place, known := h.places[hash]
	if known {
		return place, nil
	}
	if len(h.sources) == maxSources {
		return 0, fault.New(fault.TooLarge, "A dump names at most 1,000,000 links. Dump a part of the links, with their clicks, at a time.")
	}
	h.places[hash], h.sources = len(h.sources), append(h.sources, source{line: line})
	return len(h.sources) - 1, nil
}

// accept lets a row that was created or unchanged have its clicks.
func (im *importer) accept(a *importRow) error {
	place, err := im.placeOf(*a.Source, a.Line)
	if err == nil && im.history.sources[place].name.Key == "" {
		im.history.sources[place].name, im.history.sources[place].stated = a.Link.Name, a.Link.CarriedClicks
	}
	return err
}

// addClick classifies a click and keeps it, without its address, until the links are known.
func (im *importer) addClick(c linkfile.Click) error {
	h, now := &im.history, im.Now()
	if h.read++; h.read > MaxImportClicks {
		return fault.New(fault.TooLarge, "An import takes at most 10,000,000 single clicks. Dump the table of links with a part of the click log at a time.")
	}
	place, err := im.placeOf(c.Source, c.Line)
	if err != nil {
		return err
	}
	h.sources[place].logged++
	switch at := c.At.UnixMilli(); {
	case at <= 0 || c.At.After(now.Add(clockSlack)):
		h.undated.add(c.Line)
		return nil
	case im.ClickRetention > 0 && at/click.DayMillis < now.Add(-im.ClickRetention).UnixMilli()/click.DayMillis:
		h.expired.add(c.Line)
		return nil
	}
	if h.converter == nil {
		if h.converter, err = im.newConverter(); err != nil {
			return err
		}
	}
	return h.clicks.add(oldClick{Click: classified(h.converter, &c), Source: place})
}

func (s *Service) newConverter() (*classify.Converter, error) {
	classifier, err := s.classifier()
	if err != nil {
		return nil, err
	}
	return classify.NewConverter(classifier, s.Secret)
}

// classified prefers the old server's place to today's, since addresses change hands.
func classified(converter *classify.Converter, old *linkfile.Click) click.Click {
	c := click.Click{UnixMilli: old.At.UnixMilli()}
	agent, referrer := old.Agent[:min(len(old.Agent), classify.MaxAgent)], old.Referrer[:min(len(old.Referrer), classify.MaxReferrer)]
	converter.Fill(&c, old.Addr.Unmap(), []byte(agent), []byte(referrer), nil)
	if agent == "" && old.Person { // the old server was set not to keep the header
		c.Bot, c.Browser, c.System, c.Device = false, click.Unknown, click.Unknown, click.Unknown
	}
	if country := strings.ToUpper(old.Country); len(country) == 2 && strings.Trim(country, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") == "" && country != "ZZ" {
		c.Country = country
	}
	if city := strings.TrimSpace(old.City); city != "" && len(city) <= maxCityBytes && utf8.ValidString(city) && !strings.ContainsFunc(city, unicode.IsControl) {
		c.City = city
	}
	if !old.Addr.IsValid() { // the place is then the best way to tell two users of one browser apart
		c.Visitor ^= xxhash.Sum64String(c.Country + c.City)
	}
	c.Visitor &^= importedMask
	return c
}

// importHistory raises the links' totals, and stores the clicks that are new. Each step can be repeated, so their order does not matter after a crash.
func (im *importer) importHistory(ctx context.Context) error {
	h := &im.history
	totals := map[link.Name]int64{}
	for _, s := range h.sources {
		if s.name.Key != "" {
			// Links of two domains that are not the workspace's may have become one.
			totals[s.name] += max(s.stated, s.logged)
		}
	}
	ids := make(map[link.Name]string, len(totals))
	for names := range slices.Chunk(slices.Collect(maps.Keys(totals)), batchEntries) {
		if err := im.carryTotals(ctx, names, totals, ids); err != nil {
			return err
		}
	}
	for i := range h.sources {
		h.sources[i].linkID = ids[h.sources[i].name]
	}

	writer := clickWriter{importer: im, ordinals: map[string]int{}}
	var orphans omission
	if err := h.clicks.each(func(c *oldClick) error {
		s := &h.sources[c.Source]
		if s.linkID == "" {
			orphans.add(s.line)
			return nil
		}
		c.Click.Workspace, c.Click.Link, c.Click.Domain = im.workspace, s.linkID, s.name.Domain
		return writer.add(ctx, c.Click)
	}); err != nil {
		return err
	}
	im.reportOmission(orphans, "A click's link is not in the file, or its row failed.")
	im.reportOmission(h.undated, "A click whose time cannot be read, or is in the future, counts only in its link's total.")
	im.reportOmission(h.expired, "A click that is older than this server's --click-retention counts only in its link's total.")
	return writer.flush(ctx)
}

// carryTotals adds to ids the links that have the names and are the workspace's, and raises their carried totals.
func (im *importer) carryTotals(ctx context.Context, names []link.Name, totals map[link.Name]int64, ids map[link.Name]string) error {
	holders, err := im.stores.Keys.Resolve(ctx, names)
	if err != nil {
		return err
	}
	var behind []*link.Link
	for i, holder := range holders {
		switch l := holder.Link; {
		case l != nil && l.Workspace == im.workspace && !l.Deleted():
			if ids[names[i]] = l.ID; l.CarriedClicks < totals[names[i]] {
				behind = append(behind, l)
			}
		case im.report.DryRun: // the link would have been created, and no click has this id
			ids[names[i]] = names[i].String()
		}
	}
	if im.report.DryRun {
		return nil
	}
	failures := parallel.Each(len(behind), func(i int) error { return im.raiseTotal(ctx, behind[i].ID, totals[behind[i].Name]) })
	for _, err := range failures {
		if err == nil {
			im.raisedTotals++
		}
	}
	return cmp.Or(failures...)
}

// raiseTotal never lowers one, so an older file, or a log that was trimmed, takes nothing away.
func (im *importer) raiseTotal(ctx context.Context, id string, total int64) error {
	return record.IgnoreNotFound(record.RetryStale(ctx, func() error {
		was, err := im.stores.Links.Get(ctx, id)
		if err != nil || was.Workspace != im.workspace || was.CarriedClicks >= total {
			return err
		}
		next := was
		next.CarriedClicks = total
		return im.links.Replace(ctx, was, next)
	}))
}
