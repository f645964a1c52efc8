package service

import (
	"context"

	"waypost/shared/account"
	"waypost/shared/fault"
	"waypost/shared/link"
)

// MaxBulk is the most links that one call may create, edit or delete.
const MaxBulk = 1000

// LinkEdit is the changes to one of many links.
type LinkEdit struct {
	ID string
	LinkInput
}

// CheckBulk refuses an actor who may not work on n links at once. A caller may ask before it reads them.
func CheckBulk(actor Actor, n int) error {
	if err := actor.need(account.Editor); err != nil || n <= MaxBulk {
		return err
	}
	return fault.New(fault.TooLarge, "A bulk request has at most 1,000 items.").On("items")
}

// CreateLinks makes many links in a few round trips. A link that is refused does not stop the others.
func (s *Service) CreateLinks(ctx context.Context, actor Actor, inputs []LinkInput) ([]LinkResult, error) {
	if err := CheckBulk(actor, len(inputs)); err != nil {
		return nil, err
	}
	return s.createLinks(ctx, actor, owner{workspace: actor.Workspace}, inputs)
}

// EditLinks edits many links, each as EditLink does.
func (s *Service) EditLinks(ctx context.Context, actor Actor, edits []LinkEdit) ([]LinkResult, error) {
	if err := CheckBulk(actor, len(edits)); err != nil {
		return nil, err
	}
	edited := make([]link.Link, len(edits))
	failures := inParallel(len(edits), func(i int) (err error) {
		edited[i], err = s.editLink(ctx, actor, edits[i].ID, edits[i].LinkInput)
		return err
	})
	var done []link.Link
	for i, err := range failures {
		if err == nil {
			done = append(done, edited[i])
		}
	}
	views, err := s.showLinks(ctx, done)
	if err != nil {
		return nil, err
	}
	results := make([]LinkResult, len(edits))
	for i := range results {
		if results[i].Err = failures[i]; failures[i] == nil {
			results[i].Link, views = views[0], views[1:]
		}
	}
	return results, nil
}

// DeleteLinks deletes many links. Its results hold only errors.
func (s *Service) DeleteLinks(ctx context.Context, actor Actor, ids []string) ([]LinkResult, error) {
	if err := CheckBulk(actor, len(ids)); err != nil {
		return nil, err
	}
	results := make([]LinkResult, len(ids))
	for i, err := range inParallel(len(ids), func(i int) error { return s.DeleteLink(ctx, actor, ids[i]) }) {
		results[i].Err = err
	}
	return results, nil
}
