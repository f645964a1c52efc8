package ops

import (
	"errors"
	"log/slog"
	"math"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

func TestTheRuntimeLearnsItsContainersLimit(t *testing.T) {
	failing := func(err error) memlimit.Provider { return func() (uint64, error) { return 0, err } }
	for name, c := range map[string]struct {
		container  memlimit.Provider
		gomemlimit string
		want       int64
		logged     string
	}{
		"a limit":          {memlimit.Limit(1000 << 20), "", 900 << 20, "900 MiB"},
		"GOMEMLIMIT wins":  {memlimit.Limit(1000 << 20), "off", math.MaxInt64, ""},
		"no limit":         {failing(memlimit.ErrNoLimit), "", math.MaxInt64, ""},
		"no container":     {failing(memlimit.ErrNoCgroup), "", math.MaxInt64, ""},
		"a limit not read": {failing(errors.New("denied")), "", math.MaxInt64, "set GOMEMLIMIT"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("GOMEMLIMIT", c.gomemlimit)
			defer debug.SetMemoryLimit(debug.SetMemoryLimit(math.MaxInt64))
			var log strings.Builder
			limitMemory(c.container, slog.New(slog.NewTextHandler(&log, nil)))
			if got := debug.SetMemoryLimit(-1); got != c.want || !strings.Contains(log.String(), c.logged) || (c.logged == "") != (log.Len() == 0) {
				t.Errorf("the limit is %d and the log %q, want %d and %q", got, log.String(), c.want, c.logged)
			}
		})
	}
}
