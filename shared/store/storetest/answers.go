package storetest

import (
	"errors"
	"testing"
	"time"

	"waypost/shared/secret"
	"waypost/shared/store"
)

func oneAnswerIsAdded(t *testing.T, l store.Live) {
	ctx, key := t.Context(), secret.NewID()
	wantError(t, result(l.Answers.Get(ctx, key)).err, store.ErrNotFound)
	wantSame(t, winners(t, 8, store.ErrExists, func(int) error { return l.Answers.Add(ctx, key, nil, time.Hour) }), 1)
	result(l.Answers.Get(ctx, key)).is(t, nil)
	must(t, l.Answers.Put(ctx, key, []byte("\x00\xff"), time.Hour))
	result(l.Answers.Get(ctx, key)).is(t, []byte("\x00\xff"))
	must(t, l.Answers.Delete(ctx, key))
	must(t, l.Answers.Add(ctx, key, nil, 20*time.Millisecond))
	Await(t, "the answer expires", func() bool { return errors.Is(result(l.Answers.Get(ctx, key)).err, store.ErrNotFound) })
	must(t, l.Answers.Add(ctx, key, nil, time.Hour))
}
