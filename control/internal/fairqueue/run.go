package fairqueue

import (
	"context"

	"waypost/shared/secret"
)

// Run is Do for work that shares no result.
func (q *Queue[T]) Run(ctx context.Context, owner string, work func() error) error {
	_, err := q.Do(ctx, owner, secret.NewID(), func() (none T, _ error) { return none, work() })
	return err
}
