package backup

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"testing"

	"waypost/shared/click"
	"waypost/shared/store"
	"waypost/shared/store/storetest"
)

// interrupted calls then right after some clicks were restored.
type interrupted struct {
	store.Analytics
	then func() error
}

func (a interrupted) Restore(ctx context.Context, part click.Part) error {
	if err := a.Analytics.Restore(ctx, part); err != nil || len(part.Clicks) == 0 {
		return err
	}
	return a.then()
}

func restoreUntil(t *testing.T, s store.Stores, file []byte, then func() error) error {
	s.Analytics = interrupted{s.Analytics, then}
	return Restore(t.Context(), s, bytes.NewReader(file), func(warning string) { t.Error(warning) })
}

var errKilled = errors.New("killed")

func killed() error  { return errKilled }
func carryOn() error { return nil }

func wantError(t *testing.T, what string, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

func TestAnInterruptedRestoreIsMarkedAndOnlyItsOwnRepeatMendsIt(t *testing.T) {
	source, stranger := storetest.Standalone(t), storetest.Standalone(t)
	fill(t, source, linkBatch+2)
	fill(t, stranger, 2)
	file := archiveOf(t, source)
	want, err := Verify(t.Context(), bytes.NewReader(file))
	must(t, err)
	storetest.BothSetups(t, func(t *testing.T, s store.Stores) {
		ctx := t.Context()
		wantError(t, "the first attempt", restoreUntil(t, s, file, killed), errKilled)
		wantError(t, "another backup", restoreUntil(t, s, packed(t, firstLine+`{"end":{}}`), carryOn), ErrNotEmpty)
		mistyped := s
		mistyped.Analytics = stranger.Analytics
		wantError(t, "another installation's clicks", restoreUntil(t, mistyped, file, carryOn), ErrNotEmpty)
		wantError(t, "an attempt during which another began", restoreUntil(t, s, file, func() error {
			return unless(errKilled, restoreUntil(t, s, file, killed))
		}), errOvertaken)
		if err := s.CheckRestored(ctx); !errors.As(err, new(store.UnfinishedRestore)) {
			t.Fatalf("after all these attempts: %v", err)
		}

		must(t, restoreUntil(t, s, file, carryOn), s.CheckRestored(ctx))
		got, err := Verify(ctx, bytes.NewReader(archiveOf(t, s)))
		var totals []click.Total
		must(t, err, s.Analytics.Dump(ctx, func(part click.Part) error {
			totals = append(totals, part.Totals...)
			return nil
		}))
		same(t, "contents", got, want)
		same(t, "totals", totals, []click.Total{{Workspace: "w", Link: "l0", Clicks: 2}})
		storetest.WantTally(t, s, sampleTally())
		wantError(t, "a repeat of a whole restore", restoreUntil(t, s, file, carryOn), ErrNotEmpty)
	})
}

func TestASecondAttemptAlsoGivesWhatChangedHandsToItsLaterHolder(t *testing.T) {
	entries := firstLine + `{"link":{"id":"old","key":"k"}} {"link":{"id":"new","key":"k"}}
		{"record":{"table":"users","id":"old","unique":"a@example.com","body":{"id":"old"}}}
		{"record":{"table":"users","id":"new","unique":"a@example.com","body":{"id":"new"}}}`
	for i := range linkBatch {
		entries += fmt.Sprintf(`{"link":{"id":"l%d","key":"k%[1]d"}}`, i)
	}
	ctx, s, warnings := t.Context(), storetest.Standalone(t), ""
	wantError(t, "the first attempt", restoreUntil(t, s, packed(t, entries), carryOn), ErrCutOff)
	file := packed(t, entries+fmt.Sprintf(`{"end":{"links":%d,"records":2}}`, linkBatch+2))
	must(t, Restore(ctx, s, bytes.NewReader(file), func(warning string) { warnings += warning[:22] + "\n" }))
	l, err1 := s.Links.Get(ctx, "new")
	user, err2 := s.Users.GetUnique(ctx, "a@example.com")
	must(t, err1, err2)
	same(t, "key, user and warnings", fmt.Sprintln(l.Key, user.ID)+warnings, "k new\nLeft out record old of\nLeft out the link old \n")
}
