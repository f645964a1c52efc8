package redis

import (
	"context"
	"fmt"
	"log/slog"

	goredis "github.com/redis/go-redis/v9"
)

// LogTo sends the driver's messages, for the whole process, to log in place of standard error. They are
// at debug level, since it makes one for every failed dial and the caller logs the failure itself.
func LogTo(log *slog.Logger) { goredis.SetLogger(driverLog{log}) }

type driverLog struct{ log *slog.Logger }

func (d driverLog) Printf(ctx context.Context, format string, args ...any) {
	d.log.DebugContext(ctx, "the Redis driver remarks", "remark", fmt.Sprintf(format, args...))
}
