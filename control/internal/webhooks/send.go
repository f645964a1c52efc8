package webhooks

import (
	"context"
	"errors"
	"slices"
	"time"

	"waypost/control/internal/input"
	"waypost/control/internal/jobs"
	"waypost/control/internal/parallel"
	"waypost/control/internal/record"
	"waypost/shared/store"
)

const (
	// roundSize is how many messages go to one receiver at once.
	roundSize = 8
	// longestTurn is how long a job sends before it queues up again.
	longestTurn = time.Minute
	// A message that failed waits within these bounds, and is given up once it fails at retryFor.
	minRetry, maxRetry, retryFor = 2 * time.Second, 15 * time.Minute, 24 * time.Hour
	// After a round in which all failed, the webhook pauses for a quarter of the time that it has been failing, within these bounds.
	minPause, maxPause = time.Second, time.Minute
	// keptFor bounds the backlog. An older message is dropped unsent, and a webhook that has been failing for this long is stopped.
	keptFor     = 3 * 24 * time.Hour
	attemptsLog = 100
)

// sending is the payload of the job that sends a webhook's due messages.
type sending struct {
	Webhook string `json:"webhook"`
}

// wake makes sure that a webhook has its job.
func (s *Service) wake(ctx context.Context, id string) error {
	return s.sendings.AddOnce(ctx, id, sending{id}, 0)
}

// findDue wakes the webhooks that have a due message. It reads only the first of each, however many wait.
func (s *Service) findDue(ctx context.Context) error {
	for after := ""; ; {
		first, err := s.stores.Messages.Find(ctx, store.Where{}, after, 1)
		if err != nil || len(first) == 0 {
			return err
		}
		after = store.AfterMessagesOf(first[0].Webhook)
		if first[0].DueAt.After(s.Now()) {
			continue
		}
		if err := s.wake(ctx, first[0].Webhook); err != nil {
			return err
		}
	}
}

// send works through a webhook's due messages. A receiver's failure is not the job's, so no administrator is alerted to it.
func (s *Service) send(ctx context.Context, job sending) error {
	for end := s.Now().Add(longestTurn); s.Now().Before(end); {
		hook, err := s.stores.Webhooks.Get(ctx, job.Webhook)
		if errors.Is(err, store.ErrNotFound) {
			_, err = s.dropMessages(ctx, store.MessagesOf(job.Webhook))
			return errors.Join(err, record.IgnoreNotFound(s.stores.States.Delete(ctx, job.Webhook)))
		} else if err != nil {
			return err
		}
		if hook.Disabled {
			return s.giveUpAll(ctx, hook)
		}
		round, err := s.stores.Messages.Find(ctx, store.MessagesOf(hook.ID), "", roundSize)
		now := s.Now()
		if round = slices.DeleteFunc(round, func(m store.WebhookMessage) bool { return m.DueAt.After(now) }); err != nil || len(round) == 0 {
			return err
		}
		// If the webhook was deleted meanwhile, the next pass cleans up.
		if err := s.sendRound(ctx, hook, round); record.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return jobs.Again(0)
}

// sendRound tries each message once, and ends the job's turn if the receiver took none.
func (s *Service) sendRound(ctx context.Context, hook store.Webhook, round []store.WebhookMessage) error {
	attempts := make([]store.WebhookAttempt, len(round))
	if err := errors.Join(parallel.Each(len(round), func(i int) (err error) {
		attempts[i], err = s.deliver(ctx, hook, round[i])
		return err
	})...); err != nil {
		return err
	}
	now := s.Now()
	state, err := s.changeState(ctx, hook.ID, func(state *store.WebhookState) error { noteRound(state, attempts, now); return nil })
	if err != nil || state.FailingSince.IsZero() || !state.LastFailure.Equal(now) {
		return err
	}
	if failing := now.Sub(state.FailingSince); failing < keptFor {
		return jobs.Again(min(max(failing/4, minPause), maxPause))
	}
	_, err = s.stores.Webhooks.Update(ctx, hook.ID, func(stored *store.Webhook) error {
		if stored.URL != hook.URL {
			return nil
		}
		stored.StoppedAt = now
		return s.apply(stored, Input{Disabled: input.Set(true)})
	})
	return err
}

// deliver makes one attempt, and then deletes the message or stores it again under its next due time.
func (s *Service) deliver(ctx context.Context, hook store.Webhook, m store.WebhookMessage) (store.WebhookAttempt, error) {
	age := s.Now().Sub(m.RaisedAt)
	if age > keptFor {
		return store.WebhookAttempt{Message: m.ID, Type: m.Type, At: s.Now(), Failure: tooOld}, s.remove(ctx, m)
	}
	attempt := s.post(ctx, hook, m)
	if err := ctx.Err(); err != nil {
		return attempt, err
	}
	if attempt.Failure != "" && age < retryFor {
		again := m
		again.Attempts, again.DueAt = attempt.Number, s.Now().Add(retryDelay(age, attempt.Number)).Truncate(time.Millisecond)
		if err := s.insertOnce(ctx, again); err != nil {
			return attempt, err
		}
		attempt.RetryAt = again.DueAt
	}
	return attempt, s.remove(ctx, m)
}

// retryDelay is a quarter of a message's age. Its first retries come soon even if it is old, as after an outage of control.
func retryDelay(age time.Duration, attempts int) time.Duration {
	return min(max(age/4, minRetry), minRetry<<min(attempts, 10), maxRetry)
}

// noteRound logs the attempts of a round, and notes whether the receiver works.
func noteRound(state *store.WebhookState, attempts []store.WebhookAttempt, now time.Time) {
	logAttempts(state, attempts...)
	var taken, refused bool
	for _, a := range attempts {
		taken, refused = taken || a.Failure == "", refused || a.Failure != "" && a.Failure != tooOld
		if a.Failure != "" && a.RetryAt.IsZero() {
			state.GivenUp++
		}
	}
	switch {
	case taken:
		state.FailingSince = time.Time{}
	case refused:
		// Nobody knows how a receiver fared while nothing was sent to it.
		if state.FailingSince.IsZero() || now.Sub(state.LastFailure) > 2*retryFor {
			state.FailingSince = now
		}
		state.LastFailure = now
	}
}

func logAttempts(state *store.WebhookState, attempts ...store.WebhookAttempt) {
	all := slices.Concat(attempts, state.Attempts)
	slices.SortStableFunc(all, func(a, b store.WebhookAttempt) int { return b.At.Compare(a.At) })
	state.Attempts = all[:min(len(all), attemptsLog)]
}

// giveUpAll drops the messages of a disabled webhook, and counts them.
func (s *Service) giveUpAll(ctx context.Context, hook store.Webhook) error {
	dropped, err := s.dropMessages(ctx, store.MessagesOf(hook.ID))
	if dropped == 0 {
		return err
	}
	_, counting := s.changeState(ctx, hook.ID, func(state *store.WebhookState) error { state.GivenUp += dropped; return nil })
	return errors.Join(err, record.IgnoreNotFound(counting))
}
