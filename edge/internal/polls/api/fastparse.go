package api

import (
	"bytes"

	"waypost/shared/poll"
)

// fastParse appends the ballot in the body that nearly every client sends, {"option_indices": [0, 2]}, and
// reports whether the body had that form. Any other body goes to encoding/json.
func fastParse(dst poll.Ballot, body []byte) (poll.Ballot, bool) {
	list, named := bytes.CutPrefix(body, []byte(`{"option_indices":`))
	list, opened := bytes.CutPrefix(bytes.TrimLeft(list, " "), []byte("["))
	list, closed := bytes.CutSuffix(list, []byte("]}"))
	if !named || !opened || !closed {
		return dst, false
	}
	for item := range bytes.SplitSeq(list, []byte(",")) {
		item = bytes.TrimLeft(item, " ")
		if len(item) != 1 || item[0] < '0' || item[0] > '9' {
			return dst, false
		}
		dst = append(dst, int(item[0]-'0'))
	}
	return dst, true
}
