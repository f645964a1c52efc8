package setting

import (
	"fmt"
	"math"

	"github.com/dustin/go-humanize"
)

// Bytes is a size such as 256MiB or 1GB.
type Bytes int64

// UnmarshalText reads a number and its unit.
func (b *Bytes) UnmarshalText(text []byte) error {
	n, err := humanize.ParseBytes(string(text))
	if err != nil || n > math.MaxInt64 {
		return fmt.Errorf("%q is not a size such as 256MiB", text)
	}
	*b = Bytes(n)
	return nil
}

func (b Bytes) String() string { return humanize.IBytes(uint64(b)) }
