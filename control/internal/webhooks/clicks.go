package webhooks

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	"waypost/control/internal/parallel"
	"waypost/shared/click"
	"waypost/shared/store"
)

const (
	clicksPerMessage = 250
	// maxBacklog is how overdue a webhook's messages may be while it is given more clicks. The others wait in analytics, at no cost.
	maxBacklog = 5 * time.Second
	// collectTimeout bounds the work on one webhook. After it, any control stores the messages of a take that was cut short.
	collectTimeout = 20 * time.Second
)

type clicksData struct {
	Workspace string      `json:"workspace"`
	Clicks    []clickData `json:"clicks"`
}

// clickData is a click without its visitor's hash.
type clickData struct {
	Link     string    `json:"link"`
	At       time.Time `json:"at"`
	Domain   string    `json:"domain,omitempty"`
	Bot      bool      `json:"bot"`
	Browser  string    `json:"browser"`
	System   string    `json:"system"`
	Device   string    `json:"device"`
	Country  string    `json:"country"`
	City     string    `json:"city"`
	Referrer string    `json:"referrer"`
	Language string    `json:"language"`
	Rule     uint8     `json:"rule"`
	Variant  uint8     `json:"variant"`
	Trigger  string    `json:"trigger"`
}

func dataOfClick(c click.Click) clickData {
	return clickData{
		Link: c.Link, At: time.UnixMilli(c.UnixMilli).UTC(), Domain: c.Domain, Bot: c.Bot, Browser: c.Browser, System: c.System, Device: c.Device,
		Country: c.Country, City: c.City, Referrer: c.Referrer, Language: c.Language, Rule: c.Rule, Variant: c.Variant, Trigger: c.Value(click.Trigger),
	}
}

var errOvertaken = errors.New("another control has moved the position")

// collectClicks turns the clicks that have reached analytics into messages, for one webhook after another.
func (s *Service) collectClicks(ctx context.Context) (failure error) {
	hooks, err := s.stores.Webhooks.All(ctx, store.WebhooksOfClicks())
	for _, hook := range hooks {
		if err := s.collect(ctx, hook); !errors.Is(err, errOvertaken) && !errors.Is(err, store.ErrNotFound) {
			failure = cmp.Or(failure, err)
		}
	}
	return cmp.Or(err, failure)
}

// collect stores which arrivals it takes before it makes their messages. So after
// a crash the same messages are made again, and no click is sent under two ids.
func (s *Service) collect(ctx context.Context, hook store.Webhook) error {
	ctx, cancel := context.WithTimeout(ctx, collectTimeout)
	defer cancel()
	state, err := s.stateOf(ctx, hook.ID)
	if err != nil {
		return err
	}
	feed, position, now := click.Feed{Workspace: hook.Workspace, Since: hook.ClicksSince}, state.Clicks, s.Now()
	switch {
	case position.Since.After(feed.Since):
		return errOvertaken
	case position.Since.Before(feed.Since):
		position = startOf(feed, position.Revision)
	}
	if len(position.Taking) == 0 {
		position, err = s.take(ctx, hook, feed, position, now)
	} else if now.Sub(position.TakingAt) < collectTimeout {
		return nil
	}
	if err != nil || len(position.Taking) == 0 {
		return err
	}
	if err := s.storeClicks(ctx, hook, feed, position); err != nil {
		return err
	}
	position.Taking, position.TakingAt = nil, time.Time{}
	if _, err := s.storePosition(ctx, hook, position); err != nil {
		return err
	}
	return s.wake(ctx, hook.ID)
}

// take moves the position over the arrivals that are new, unless the webhook is behind with its messages.
func (s *Service) take(ctx context.Context, hook store.Webhook, feed click.Feed, position store.ClickPosition, now time.Time) (store.ClickPosition, error) {
	arrivals, err := s.stores.Analytics.Arrivals(ctx, feed, position.After, len(position.Taken)+maxTaking+1)
	if err != nil {
		return position, err
	}
	next := advance(position, arrivals, now)
	if reflect.DeepEqual(next, position) {
		return position, nil
	}
	first, err := s.stores.Messages.Find(ctx, store.MessagesOf(hook.ID), "", 1)
	if err != nil || len(first) > 0 && now.Sub(first[0].DueAt) > maxBacklog {
		return position, err
	}
	return s.storePosition(ctx, hook, next)
}

// storePosition replaces the position that has the same revision, or returns errOvertaken.
func (s *Service) storePosition(ctx context.Context, hook store.Webhook, position store.ClickPosition) (store.ClickPosition, error) {
	state, err := s.changeState(ctx, hook.ID, func(state *store.WebhookState) error {
		if state.Clicks.Revision != position.Revision {
			return errOvertaken
		}
		state.Clicks = position
		state.Clicks.Revision++
		return nil
	})
	return state.Clicks, err
}

// storeClicks stores the messages of the arrivals that are being taken. The same clicks always give the same messages.
func (s *Service) storeClicks(ctx context.Context, hook store.Webhook, feed click.Feed, position store.ClickPosition) error {
	clicks, err := s.stores.Analytics.Arrived(ctx, feed, position.Taking)
	if err != nil {
		return err
	}
	data := make([]clickData, len(clicks))
	for i, c := range clicks {
		data[i] = dataOfClick(c)
	}
	slices.SortFunc(data, compareClicks)
	chunks := slices.Collect(slices.Chunk(data, clicksPerMessage))
	return errors.Join(parallel.Each(len(chunks), func(i int) error {
		content, err := json.Marshal(chunks[i])
		if err != nil {
			return err
		}
		identity := fmt.Sprintf("%d %d %s", position.Taking[0], i, content)
		message, err := newMessage(hook, identity, event[clicksData]{linkClicked, position.TakingAt, clicksData{hook.Workspace, chunks[i]}})
		if err != nil {
			return err
		}
		return s.insertOnce(ctx, message)
	})...)
}

// compareClicks orders by time, and leaves no tie between clicks that differ.
func compareClicks(a, b clickData) int {
	if order := cmp.Or(a.At.Compare(b.At), cmp.Compare(a.Link, b.Link)); order != 0 || a == b {
		return order
	}
	return cmp.Compare(fmt.Sprint(a), fmt.Sprint(b))
}
