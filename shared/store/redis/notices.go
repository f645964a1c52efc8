package redis

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"time"

	goredis "github.com/redis/go-redis/v9"
)

const (
	beatEvery = 200 * time.Millisecond
	// longestSilence ends a watch, a little inside the half second that store.Cache promises.
	longestSilence = 470 * time.Millisecond
)

var errResubscribed = errors.New("the subscription was moved or made anew")

// channel carries the topics. The braces keep it in one cluster slot with the watchers' echo channels.
func (c cache) channel() string { return c.prefix + "{notices}" }

func (c cache) Publish(ctx context.Context, topics ...string) error {
	pipe := c.rdb.Pipeline()
	for _, topic := range topics {
		c.publish(ctx, pipe, c.channel(), topic)
	}
	_, err := pipe.Exec(ctx)
	return failure(err)
}

// publish uses a shard channel in a cluster. Publishers and watchers then meet on one node, whereas
// a plain channel crosses the cluster's bus, which can drop a message with neither side knowing.
func (c cache) publish(ctx context.Context, to goredis.Cmdable, channel, message string) *goredis.IntCmd {
	if c.layout == clustered {
		return to.SPublish(ctx, channel, message)
	}
	return to.Publish(ctx, channel, message)
}

func (c cache) Watch(ctx context.Context, changed func(string), alive func()) error {
	watch, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	echo := c.channel() + ":echo:" + rand.Text()
	sub, err := c.subscribe(watch, c.channel(), echo)
	if err == nil {
		context.AfterFunc(watch, func() { _ = sub.Close() }) // which also ends a read
		go func() { stop(c.keepBeating(watch, sub, echo)) }()
		alive()
		err = listen(watch, sub, echo, changed, alive)
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return failure(cmp.Or(context.Cause(watch), err))
}

// subscribe returns once Redis has confirmed both channels.
func (c cache) subscribe(ctx context.Context, topics, echo string) (*goredis.PubSub, error) {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	sub := c.rdb.Subscribe(ctx)
	join := sub.Subscribe
	if c.layout == clustered {
		join = sub.SSubscribe
	}
	// The echo channel comes first, so that no topic can arrive between the confirmations.
	err := join(ctx, echo, topics)
	for confirmed := 0; err == nil && confirmed < 2; confirmed++ {
		_, err = sub.ReceiveTimeout(ctx, readTimeout)
	}
	if err != nil {
		_ = sub.Close()
		return nil, err
	}
	return sub, nil
}

// keepBeating sends heartbeats until ctx ends or that fails. A primary that was replaced goes on
// answering pings for a while, although notices now go to its successor. So where there can be a
// successor, the heartbeat is a message that takes the same path as a notice.
func (c cache) keepBeating(ctx context.Context, sub *goredis.PubSub, echo string) error {
	ticker := time.NewTicker(beatEvery)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-ticker.C:
		}
		var err error
		beat, cancel := context.WithTimeout(ctx, longestSilence)
		if c.layout == single {
			err = sub.Ping(beat)
		} else {
			err = c.publish(beat, c.rdb, echo, "").Err()
		}
		cancel()
		if err != nil {
			return err
		}
	}
}

func listen(ctx context.Context, sub *goredis.PubSub, echo string, changed func(string), alive func()) error {
	for deadline := time.Now().Add(longestSilence); ; {
		// The context also bounds the driver's attempt to reconnect after a failed read.
		read, cancel := context.WithDeadline(ctx, deadline)
		received, err := sub.ReceiveTimeout(read, longestSilence)
		cancel()
		if err != nil {
			return err
		}
		if _, ok := received.(*goredis.Subscription); ok {
			return errResubscribed
		}
		if message, ok := received.(*goredis.Message); ok && message.Channel != echo {
			changed(message.Payload)
			continue
		}
		deadline = time.Now().Add(longestSilence)
		alive()
	}
}
