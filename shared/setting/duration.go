package setting

import (
	"fmt"
	"reflect"
	"time"

	"github.com/alecthomas/kong"

	"waypost/shared/link"
)

// Durations lets every duration be written as Go does (90s, 1h30m), or in days as a link's lifetime is (30d).
func Durations() kong.Option {
	return kong.TypeMapper(reflect.TypeFor[time.Duration](), kong.MapperFunc(decodeDuration))
}

func decodeDuration(ctx *kong.DecodeContext, target reflect.Value) error {
	var text string
	if err := ctx.Scan.PopValueInto("duration", &text); err != nil {
		return err
	}
	d, err := time.ParseDuration(text)
	if err != nil && text != "0d" { // zero is a setting's "forever", but no lifetime
		if d, err = link.ParseSpan(text); err != nil {
			return fmt.Errorf("%q is not a duration such as 90s, 1h30m or 30d", text)
		}
	}
	target.SetInt(int64(d))
	return nil
}
