package transfer

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"hash/maphash"
	"slices"
	"strings"
	"time"

	"waypost/control/internal/access"
	"waypost/control/internal/domains"
	"waypost/control/internal/input"
	"waypost/control/internal/linkfile"
	"waypost/control/internal/links"
	"waypost/control/internal/record"
	"waypost/shared/fault"
	"waypost/shared/secret"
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
	workspace, maker string
	// home is ImportOptions.Domain, as it is stored.
	home   string
	report ImportReport
	// claims holds the links that earlier rows will create and the catalog does not have yet, by the hash of their names.
	// A dry run keeps 24 bytes a link. A real run empties it with each write.
	claims map[uint64]claim
	seed   maphash.Seed
	// foreign lists the first domains of the file that are not the workspace's.
	foreign []string
	history history
	// raisedTotals counts the links whose carried total was raised.
	raisedTotals int
}

// importRow is an entry on its way into the catalog. With no Err it is created, unless it is unchanged.
type importRow struct {
	linkfile.Entry
	unchanged bool
	// differences names the details in which an unchanged row differs from the link that was kept.
	differences []string
	// content is set for a row without a key, and is what its keys are drawn from.
	content []byte
	// attempt counts the keys that turned out to be other links'.
	attempt int
}

func newImporter(s *Service, actor access.Actor, options ImportOptions) *importer {
	return &importer{
		Service: s, workspace: actor.Workspace, maker: actor.ID(), home: options.Domain, claims: map[uint64]claim{}, seed: maphash.MakeSeed(),
		history: history{places: map[uint64]int{}},
		report:  ImportReport{DryRun: options.DryRun, Failed: []ImportFailure{}, Notes: []linkfile.Note{}},
	}
}

// importBatch imports a batch and reports on it in the order of its lines.
func (im *importer) importBatch(ctx context.Context, batch []importRow) error {
	// An import lasts long enough for its workspace to be deleted, and links without one could not be removed.
	if _, err := im.stores.Workspaces.Get(ctx, im.workspace); err != nil {
		return record.OrNotFound(err, "workspace")
	}
	t, err := im.domains.Hosts(ctx)
	if err != nil {
		return err
	}
	var pending []*importRow
	for i := range batch {
		if a := &batch[i]; a.Err == nil {
			if a.Err = im.prepare(t, a); a.Err == nil {
				pending = append(pending, a)
			}
		}
	}
	for round := 0; round < links.KeyAttempts && len(pending) > 0; round++ {
		if pending, err = im.place(ctx, pending); err != nil {
			return err
		}
	}
	for _, a := range batch {
		if a.Err == nil && a.Source != nil {
			if err := im.accept(&a); err != nil {
				return err
			}
		}
		switch {
		case a.Err != nil:
			im.report.fail(a.Line, a.Err)
		case a.unchanged:
			im.report.Unchanged++
			if len(a.differences) > 0 {
				im.report.note(a.Line, fmt.Sprintf("The key %q exists with the same destination, and was kept as it is. This row differs in: %s.", a.Link.Key, strings.Join(a.differences, ", ")))
			}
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
func (im *importer) prepare(t *domains.Hosts, a *importRow) error {
	l, now := &a.Link, im.Now()
	l.Workspace = im.workspace
	if err := t.CleanLink(l, nil); err != nil {
		return err
	}
	if l.ExpiresAt.Year() > input.LastYear {
		return fault.Invalid("expires_at", "The expiry must be before the year %d. Leave it empty for never.", input.LastYear+1)
	}
	if l.Expired(now) {
		// It would be forgotten within minutes, and the next import would create it again.
		if !now.Before(l.ReleaseAt()) {
			return fault.New(fault.Gone, "This link expired on %s, and a link is kept for only 90 days after that. Change its expiry or remove the row.", l.ExpiresAt.Format(time.DateOnly))
		}
		a.Notes = append(slices.Clip(a.Notes), "The link arrived expired.")
	}
	l.Domain = im.domain(t, a)
	if l.KeyChosen = l.Key != ""; !l.KeyChosen {
		// These bytes must stay the same between releases, or an old file would create its links again.
		a.content, _ = json.Marshal(a.Implied.Without(*l)) // a clean link always encodes
	} else if err := l.Name.Check(); err != nil {
		return err
	}
	if l.ID, l.CreatedBy = secret.NewID(), im.maker; l.CreatedAt.IsZero() {
		l.CreatedAt = now
	}
	return nil
}

// domain keeps a domain of the workspace, and puts home in place of any other.
func (im *importer) domain(t *domains.Hosts, a *importRow) string {
	host := a.Link.Domain
	switch {
	case host == "":
		return im.home
	case host == t.Base.Host:
		return ""
	case t.OpenTo(host, im.workspace):
		return host
	}
	if len(im.foreign) < maxDomainNotes && !slices.Contains(im.foreign, host) {
		im.foreign = append(im.foreign, host)
		im.report.note(a.Line, fmt.Sprintf("%s is not one of this workspace's domains, so its keys go to %s.", host, cmp.Or(im.home, im.BaseURL.Host)))
	}
	return im.home
}
