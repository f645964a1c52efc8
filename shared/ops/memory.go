package ops

import (
	"errors"
	"log/slog"
	"math"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"waypost/shared/setting"
)

// limitMemory tells the garbage collector nine tenths of the container's limit, unless GOMEMLIMIT is set.
// It would otherwise let the heap grow to twice what is in use, and be killed with half of that garbage.
func limitMemory(container memlimit.Provider, log *slog.Logger) {
	limit, err := memlimit.Set(memlimit.WithProvider(container))
	switch {
	case errors.Is(err, memlimit.ErrNoCgroup) || errors.Is(err, memlimit.ErrCgroupsNotSupported):
	case err != nil:
		log.Warn("cannot read the container's memory limit; if there is one, set GOMEMLIMIT", "error", err)
	case limit < math.MaxInt64:
		log.Info("the garbage collector has a memory limit", "limit", setting.Bytes(limit))
	}
}
