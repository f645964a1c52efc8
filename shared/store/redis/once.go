package redis

import (
	"context"
	"errors"
	"strings"

	goredis "github.com/redis/go-redis/v9"
)

// scriptsOnce keeps the cluster client from sending a script again after a lost reply. No option does
// that: the client's retries share one budget with the redirections that it has to follow.
type scriptsOnce struct{ cluster *goredis.ClusterClient }

func (h scriptsOnce) ProcessHook(next goredis.ProcessHook) goredis.ProcessHook {
	return func(ctx context.Context, cmd goredis.Cmder) error {
		err := next(ctx, cmd)
		if _, answered := errors.AsType[goredis.Error](err); err == nil || answered || !strings.HasPrefix(cmd.Name(), "eval") {
			return err
		}
		h.cluster.ReloadState(ctx) // the node may have been replaced
		// Not wrapped, since the client retries the errors that it recognises.
		return errors.New("no reply to a script: " + err.Error())
	}
}

func (scriptsOnce) DialHook(next goredis.DialHook) goredis.DialHook { return next }

func (scriptsOnce) ProcessPipelineHook(next goredis.ProcessPipelineHook) goredis.ProcessPipelineHook {
	return next
}
