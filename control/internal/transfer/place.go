package transfer

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"hash/maphash"
	"strings"

	"golang.org/x/sync/errgroup"

	"waypost/control/internal/links"
	"waypost/shared/fault"
	"waypost/shared/link"
	"waypost/shared/store"
)

// claim is a link that an earlier row creates, as hashes.
type claim struct {
	destination uint64
	details     detailHashes
}

// place gives the rows their names, and returns those to try again: rows without a key
// whose draw was taken, and rows whose name someone else took between the look and the write.
func (im *importer) place(ctx context.Context, pending []*importRow) (again []*importRow, err error) {
	links := make([]link.Link, len(pending))
	for i, a := range pending {
		if a.content != nil {
			a.Link.Key = stableKey(a.content, a.attempt)
		}
		links[i] = a.Link
	}
	found, err := im.links.CheckNames(ctx, links)
	if err != nil {
		return nil, err
	}
	var fresh []*importRow
	for i, a := range pending {
		a.unchanged, a.Err = im.claim(a, found[i])
		if a.Err == nil && !a.unchanged {
			links[len(fresh)], found[len(fresh)] = links[i], found[i]
			fresh = append(fresh, a)
		} else if a.Err != nil && a.content != nil {
			a.attempt++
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
	refusals, err := im.links.InsertAvailable(ctx, links[:len(fresh)], found[:len(fresh)])
	for i, refusal := range refusals {
		if fresh[i].Err = refusal; refusal != nil {
			again = append(again, fresh[i])
		}
	}
	return again, err
}

// claim takes the row's name if it is free. If the name already leads to the row's destination, it records how the two differ.
func (im *importer) claim(a *importRow, v links.Availability) (unchanged bool, _ error) {
	l := &a.Link
	name, details := maphash.Comparable(im.seed, l.Name), detailsOf(a.Implied.Without(*l))
	row := claim{maphash.String(im.seed, l.URL), details.hash(im.seed)}
	earlier, claimed := im.claims[name]
	stored := v.Holder.Link
	exists := stored != nil && stored.Workspace == l.Workspace && !stored.Deleted()
	switch {
	case exists && stored.URL == l.URL:
		a.differences = differences(a.Specified, details, detailsOf(a.Implied.Without(*stored)))
		return true, nil
	case !exists && claimed && earlier.destination == row.destination:
		a.differences = differences(a.Specified, row.details, earlier.details)
		return true, nil
	case exists, claimed:
		return false, fault.New(fault.AliasTaken, "The key %q already leads to another destination, which was kept.", l.Key)
	case v.Refusal == nil:
		im.claims[name] = row
	}
	return false, v.Refusal
}

// carrySpentVisits goes before the links are stored, so that a used-up link is at no moment open.
func (im *importer) carrySpentVisits(ctx context.Context, fresh []*importRow) error {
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

// stableKey looks like a generated key, but is the same whenever the row is imported into the workspace,
// which is how a second import finds the link that the first one made.
func stableKey(content []byte, draw int) string {
	for sum := sha256.Sum256(append(content, byte(draw))); ; sum = sha256.Sum256(sum[:]) {
		if key := base64.RawURLEncoding.EncodeToString(sum[:6])[:6]; strings.Trim(key, "-_") == key && !link.Reserved(key) {
			return key
		}
	}
}
