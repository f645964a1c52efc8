package links

import (
	"cmp"
	"context"
	"slices"
	"time"

	"waypost/control/internal/access"
	"waypost/control/internal/audit"
	"waypost/control/internal/input"
	"waypost/control/internal/jobs"
	"waypost/control/internal/parallel"
	"waypost/control/internal/record"
	"waypost/shared/account"
	"waypost/shared/link"
	"waypost/shared/store"
)

// retagPage is how many links are changed before the observer is told.
const retagPage = 200

// retagging is the payload of the job that replaces a tag on all of a workspace's links. An empty To removes it.
type retagging struct {
	Workspace string `json:"workspace"`
	From      string `json:"from"`
	To        string `json:"to,omitempty"`
	// At spares the links that are created while the job runs.
	At time.Time `json:"at"`
}

// RenameTag gives a tag another name on every link, which merges it with a tag of that name.
// Unless it is done on return, it goes on in the background.
func (s *Service) RenameTag(ctx context.Context, actor access.Actor, name, newName string) (done bool, err error) {
	if err := s.checkTag(ctx, actor, name); err != nil {
		return false, err
	}
	if newName, err = CleanTag(newName); err != nil || newName == name {
		return err == nil, err
	}
	return s.startRetagging(ctx, actor, name, newName, audit.Updated(ofTag(actor, name), ofTag(actor, newName)).As("renamed"))
}

// CleanTag returns the new name of a tag as it is stored.
func CleanTag(typed string) (string, error) { return input.Text("name", typed, link.MaxTag) }

// RemoveTag takes a tag off every link. Unless it is done on return, it goes on in the background.
func (s *Service) RemoveTag(ctx context.Context, actor access.Actor, name string) (done bool, err error) {
	if err := s.checkTag(ctx, actor, name); err != nil {
		return false, err
	}
	return s.startRetagging(ctx, actor, name, "", audit.Deleted(ofTag(actor, name)))
}

func (s *Service) checkTag(ctx context.Context, actor access.Actor, name string) error {
	if err := actor.Need(account.Editor); err != nil {
		return err
	}
	count, err := s.CountTagged(ctx, actor, name)
	if err == nil && count == 0 {
		return record.NotFound("tag")
	}
	return err
}

func ofTag(actor access.Actor, name string) audit.Snapshot {
	return audit.Snapshot{Type: "tag", ID: name, Name: name, Workspace: actor.Workspace, Fields: []audit.Field{audit.Value("name", name)}}
}

func (s *Service) startRetagging(ctx context.Context, actor access.Actor, from, to string, event audit.Event) (done bool, _ error) {
	start := func() (err error) {
		done, err = s.retaggings.Start(ctx, retagging{Workspace: actor.Workspace, From: from, To: to, At: s.Now()}, jobs.RequestPatience)
		return err
	}
	err := s.aroundRetagging(ctx, actor, from, to, func() error { return s.audit.Around(ctx, actor, start, event) })
	return done, err
}

// retag goes on where an earlier attempt stopped, since a changed link no longer has the tag.
func (s *Service) retag(ctx context.Context, job retagging) error {
	sel, err := s.selection(ctx, job.Workspace, Filter{Tag: job.From, To: job.At.Add(time.Millisecond)})
	for err == nil && !sel.done {
		var links []link.Link
		if links, err = s.next(ctx, sel, retagPage); err == nil {
			err = s.retagAll(ctx, job, links)
		}
	}
	return err
}

func (s *Service) retagAll(ctx context.Context, job retagging, links []link.Link) error {
	changed := make([]link.Link, len(links))
	// The first failure cancels the other calls, which would each wait for the same unavailable store.
	running, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	parallel.Each(len(links), func(i int) error {
		err := parallel.Recover(func() error {
			return s.change(running, links[i].ID, func(ctx context.Context, was link.Link) (err error) {
				changed[i], err = s.retagOne(ctx, job, was)
				return err
			})
		})
		if record.IgnoreNotFound(err) != nil {
			fail(err)
		}
		return err
	})
	changed = slices.DeleteFunc(changed, func(l link.Link) bool { return l.ID == "" })
	return cmp.Or(context.Cause(running), s.report(ctx, Updated, changed...))
}

// retagOne returns the changed link, or the zero link. No redirect depends on tags, so edges keep what they have cached.
func (s *Service) retagOne(ctx context.Context, job retagging, was link.Link) (link.Link, error) {
	at := slices.Index(was.Tags, job.From)
	if at < 0 || was.Workspace != job.Workspace {
		return link.Link{}, nil
	}
	next := was
	next.Tags, next.Revision = slices.Clone(was.Tags), was.Revision+1
	if next.Tags[at] = job.To; job.To == "" || slices.Contains(was.Tags, job.To) {
		next.Tags = slices.Delete(next.Tags, at, at+1)
	}
	// A write that was cut off might be stored without the observer hearing of it.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), store.WriteDeadline)
	defer cancel()
	if err := s.stores.Links.Replace(ctx, was, next); err != nil {
		return link.Link{}, err
	}
	return next, nil
}
