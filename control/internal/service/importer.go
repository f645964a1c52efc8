package service

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"hash/maphash"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"waypost/control/internal/linkfile"
	"waypost/shared/fault"
	"waypost/shared/link"
	"waypost/shared/secret"
	"waypost/shared/store"
)

const (
	// maxDryRunLinks bounds the memory of a dry run, which must remember every key that it would create.
	maxDryRunLinks = 3_000_000
	maxDomainNotes = 20
	// countsAtOnce is how many links' spent visits are read or written at a time.
	countsAtOnce = 16
)

// importer is one import.
type importer struct {
	*Service
	workspace string
	report    ImportReport
	// claims maps the names that rows have taken, but the catalog does not hold, to their destinations.
	// Both are hashed, so a dry run keeps 16 bytes a link. A real run empties it with each write.
	claims map[uint64]uint64
	seed   maphash.Seed
	// foreign lists the first domains of the file that are not the workspace's.
	foreign []string
}

// arrival is an entry on its way into the catalog. With no Err it is created, unless it is unchanged.
type arrival struct {
	linkfile.Entry
	unchanged bool
	// content is set for a row without a key, and is what its keys are drawn from.
	content []byte
	// draw counts the keys that turned out to be other links'.
	draw int
}

func newImporter(s *Service, workspace string, dryRun bool) *importer {
	return &importer{
		Service: s, workspace: workspace, claims: map[uint64]uint64{}, seed: maphash.MakeSeed(),
		report: ImportReport{DryRun: dryRun, Failed: []ImportFailure{}, Notes: []linkfile.Note{}},
	}
}

// take imports a batch and reports on it in the order of its lines.
func (im *importer) take(ctx context.Context, batch []arrival) error {
	// An import lasts long enough for its workspace to be deleted, and links without one could not be removed.
	if _, err := im.stores.Workspaces.Get(ctx, im.workspace); err != nil {
		return orNotFound(err, "workspace")
	}
	t, err := im.sites(ctx)
	if err != nil {
		return err
	}
	var pending []*arrival
	for i := range batch {
		if a := &batch[i]; a.Err == nil {
			if a.Err = im.prepare(t, a); a.Err == nil {
				pending = append(pending, a)
			}
		}
	}
	for round := 0; round < keyDraws && len(pending) > 0; round++ {
		if pending, err = im.place(ctx, pending); err != nil {
			return err
		}
	}
	for _, a := range batch {
		switch {
		case a.Err != nil:
			im.report.fail(a.Line, a.Err)
		case a.unchanged:
			im.report.Unchanged++
		default:
			im.report.Created++
			for _, note := range a.Notes {
				im.report.note(a.Line, note)
			}
		}
	}
	if len(im.claims) > maxDryRunLinks {
		return fault.New(fault.TooLarge, "A dry run takes at most 3,000,000 new links. Split the file, or import it without one.")
	}
	return nil
}

// prepare makes an entry's link the workspace's, or says why it cannot be.
func (im *importer) prepare(t *sites, a *arrival) error {
	l, now := &a.Link, im.now()
	if err := l.Clean(t.allow); err != nil {
		return err
	}
	if l.ExpiresAt.Year() > lastYear {
		return fault.Invalid("expires_at", "The expiry must be before the year %d. Leave it empty for never.", lastYear+1)
	}
	if l.Expired(now) {
		// It would be forgotten within minutes, and the next import would create it again.
		if !now.Before(l.ReleaseAt()) {
			return fault.New(fault.Gone, "This link expired on %s, and a link is kept for only 90 days after that. Change its expiry or remove the row.", l.ExpiresAt.Format(time.DateOnly))
		}
		a.Notes = append(slices.Clip(a.Notes), "The link arrived expired.")
	}
	l.Workspace, l.Domain = im.workspace, im.domain(t, a)
	if l.Key == "" {
		a.content, _ = json.Marshal(l) // a clean link always encodes
	} else if err := link.CheckImportedKey(l.Key); err != nil {
		return err
	}
	if l.ID = secret.NewID(); l.CreatedAt.IsZero() {
		l.CreatedAt = now
	}
	return nil
}

// domain keeps a domain of the workspace, and makes any other the default one.
func (im *importer) domain(t *sites, a *arrival) string {
	host := a.Link.Domain
	if host == "" || host == t.base.Host {
		return ""
	}
	if t.domains[host].Workspace == im.workspace {
		return host
	}
	if len(im.foreign) < maxDomainNotes && !slices.Contains(im.foreign, host) {
		im.foreign = append(im.foreign, host)
		im.report.note(a.Line, fmt.Sprintf("%s is not one of this workspace's domains, so its keys go to %s.", host, im.BaseURL.Host))
	}
	return ""
}

// place gives the arrivals their names, and returns those to try again: rows without a key
// whose draw was taken, and rows whose name someone else took between the look and the write.
func (im *importer) place(ctx context.Context, pending []*arrival) (again []*arrival, err error) {
	links := make([]link.Link, len(pending))
	for i, a := range pending {
		if a.content != nil {
			a.Link.Key = steadyKey(a.content, a.draw)
		}
		links[i] = a.Link
	}
	found, err := im.vacancies(ctx, links)
	if err != nil {
		return nil, err
	}
	var fresh []*arrival
	for i, a := range pending {
		a.unchanged, a.Err = im.judge(&a.Link, found[i])
		if a.Err == nil && !a.unchanged {
			links[len(fresh)], found[len(fresh)] = links[i], found[i]
			fresh = append(fresh, a)
		} else if a.Err != nil && a.content != nil {
			a.draw++
			again = append(again, a)
		}
	}
	if im.report.DryRun {
		return again, nil
	}
	clear(im.claims)
	if err := im.carrySpentVisits(ctx, fresh); err != nil {
		return nil, err
	}
	refusals, err := im.insertVacant(ctx, links[:len(fresh)], found[:len(fresh)])
	for i, refusal := range refusals {
		if fresh[i].Err = refusal; refusal != nil {
			again = append(again, fresh[i])
		}
	}
	return again, err
}

// judge claims the link's name if it is free.
func (im *importer) judge(l *link.Link, v vacancy) (unchanged bool, _ error) {
	name, destination := maphash.Comparable(im.seed, l.Name), maphash.String(im.seed, l.URL)
	claim, claimed := im.claims[name]
	if was := v.holder.Link; was != nil && was.Workspace == l.Workspace && !was.Deleted() {
		claim, claimed = maphash.String(im.seed, was.URL), true
	}
	switch {
	case claimed && claim == destination:
		return true, nil
	case claimed:
		return false, fault.New(fault.AliasTaken, "The key %q already leads to another destination, which was kept.", l.Key)
	case v.refusal == nil:
		im.claims[name] = destination
	}
	return false, v.refusal
}

// carrySpentVisits goes before the links are stored, so that a used-up link is at no moment open.
func (im *importer) carrySpentVisits(ctx context.Context, fresh []*arrival) error {
	var writes errgroup.Group
	writes.SetLimit(countsAtOnce)
	for _, a := range fresh {
		if a.Link.MaxVisits > 0 && a.Spent > 0 {
			writes.Go(func() error {
				if err := im.stores.VisitCounts.Insert(ctx, link.Visits{Link: a.Link.ID, Spent: a.Spent}); !errors.Is(err, store.ErrExists) {
					return err
				}
				return nil
			})
		}
	}
	return writes.Wait()
}

// steadyKey looks like a generated key, but is the same whenever the row is imported into the workspace,
// which is how a second import finds the link that the first one made.
func steadyKey(content []byte, draw int) string {
	for sum := sha256.Sum256(append(content, byte(draw))); ; sum = sha256.Sum256(sum[:]) {
		if key := base64.RawURLEncoding.EncodeToString(sum[:6])[:6]; strings.Trim(key, "-_") == key && !link.Reserved(key) {
			return key
		}
	}
}
