package api

import (
	"encoding/json"
	"errors"
	"time"

	"github.com/danielgtaylor/huma/v2"
)

// seconds is a whole number of seconds, which a request may also write as a duration such as "90s" or "2m".
type seconds int

func (s *seconds) UnmarshalJSON(text []byte) error {
	var written string
	if string(text) == "null" || json.Unmarshal(text, &written) != nil {
		return json.Unmarshal(text, (*int)(s))
	}
	duration, err := time.ParseDuration(written)
	if err != nil || duration%time.Second != 0 {
		return errors.New(`write whole seconds, such as 30 or "30s"`)
	}
	*s = seconds(duration / time.Second)
	return nil
}

// Schema has no type, since it takes two.
func (seconds) Schema(huma.Registry) *huma.Schema { return &huma.Schema{} }
