package terminal

import (
	"io"
	"time"

	"github.com/schollz/progressbar/v3"
)

// Progress counts the bytes written to it, and shows them on out if that is a terminal.
// The total is 0 when it is not known. Calling done clears the line.
func Progress(out io.Writer, doing string, total int64) (counter io.Writer, done func()) {
	if Width(out) == 0 {
		return io.Discard, func() {}
	}
	if total == 0 {
		total = -1
	}
	bar := progressbar.NewOptions64(total,
		progressbar.OptionSetWriter(out), progressbar.OptionSetDescription(doing), progressbar.OptionShowBytes(true),
		progressbar.OptionShowCount(), progressbar.OptionSetWidth(20), progressbar.OptionSpinnerType(14),
		progressbar.OptionSetSpinnerChangeInterval(0), progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
	return bar, func() { _ = bar.Finish() }
}
