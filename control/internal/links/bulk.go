package links

import (
	"context"

	"waypost/control/internal/access"
	"waypost/control/internal/parallel"
	"waypost/shared/account"
	"waypost/shared/fault"
	"waypost/shared/link"
)

// MaxBulk is the most links that one call may create, edit, move or delete.
const MaxBulk = 1000

// Edit is the changes to one of many links.
type Edit struct {
	ID string
	Input
}

// Move is where one of many links goes.
type Move struct{ ID, Workspace string }

// CheckBulk refuses an actor who may not work on n links at once. A caller may ask before it reads them.
func CheckBulk(actor access.Actor, n int) error {
	if err := actor.Need(account.Editor); err != nil || n <= MaxBulk {
		return err
	}
	return fault.New(fault.TooLarge, "A bulk request has at most 1,000 items.").On("items")
}

// CreateMany makes many links in a few round trips. A link that is refused does not stop the others.
func (s *Service) CreateMany(ctx context.Context, actor access.Actor, inputs []Input) ([]Result, error) {
	if err := CheckBulk(actor, len(inputs)); err != nil {
		return nil, err
	}
	return s.create(ctx, actor, access.Owner{Workspace: actor.Workspace}, inputs)
}

// EditMany edits many links, each as Edit does.
func (s *Service) EditMany(ctx context.Context, actor access.Actor, edits []Edit) ([]Result, error) {
	if err := CheckBulk(actor, len(edits)); err != nil {
		return nil, err
	}
	return s.changeMany(ctx, len(edits), func(i int) (link.Link, error) { return s.edit(ctx, actor, edits[i].ID, edits[i].Input) })
}

// MoveMany moves many links, each as Move does.
func (s *Service) MoveMany(ctx context.Context, actor access.Actor, moves []Move) ([]Result, error) {
	if err := CheckBulk(actor, len(moves)); err != nil {
		return nil, err
	}
	return s.changeMany(ctx, len(moves), func(i int) (link.Link, error) { return s.moveLink(ctx, actor, moves[i].ID, moves[i].Workspace) })
}

// changeMany calls change for 0 to n-1, and reads the counts of the changed links together.
func (s *Service) changeMany(ctx context.Context, n int, change func(i int) (link.Link, error)) ([]Result, error) {
	edited := make([]link.Link, n)
	failures := parallel.Each(n, func(i int) (err error) {
		edited[i], err = change(i)
		return err
	})
	var done []link.Link
	for i, err := range failures {
		if err == nil {
			done = append(done, edited[i])
		}
	}
	views, err := s.withCounts(ctx, done)
	if err != nil {
		return nil, err
	}
	results := make([]Result, n)
	for i := range results {
		if results[i].Err = failures[i]; failures[i] == nil {
			results[i].Link, views = views[0], views[1:]
		}
	}
	return results, nil
}

// DeleteMany deletes many links. Its results hold only errors.
func (s *Service) DeleteMany(ctx context.Context, actor access.Actor, ids []string) ([]Result, error) {
	if err := CheckBulk(actor, len(ids)); err != nil {
		return nil, err
	}
	results := make([]Result, len(ids))
	for i, err := range parallel.Each(len(ids), func(i int) error { return s.Delete(ctx, actor, ids[i], "") }) {
		results[i].Err = err
	}
	return results, nil
}
