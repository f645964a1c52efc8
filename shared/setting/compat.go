package setting

import (
	"bytes"
	"slices"
)

// Compat names the other shorteners whose APIs are answered.
type Compat []string

// Takes reports whether a path, without its first slash, belongs to one of those APIs and so is no key. It allocates nothing.
func (c Compat) Takes(path []byte) bool {
	if len(c) == 0 {
		return false
	}
	if rest, ok := bytes.CutPrefix(path, []byte("rest/")); ok {
		version, _, _ := bytes.Cut(rest, []byte("/"))
		return slices.Contains(c, "shlink") && (string(rest) == "health" || string(version) == "v1" || string(version) == "v2" || string(version) == "v3")
	}
	return string(path) == "yourls-api.php" && slices.Contains(c, "yourls")
}
