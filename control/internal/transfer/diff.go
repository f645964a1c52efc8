package transfer

import (
	"encoding/json"
	"hash/maphash"
	"slices"
	"strconv"
	"strings"

	"waypost/control/internal/linkfile"
	"waypost/shared/link"
)

var detailNames = [...]string{"title", "tags", "expiry", "options"}

type (
	// linkDetails holds, as comparable text, what an import row can say besides its key and destination.
	linkDetails [len(detailNames)]string
	// detailHashes is small enough to keep for millions of rows. A collision only omits a note about a repeated row.
	detailHashes [len(detailNames)]uint16
)

func detailsOf(l link.Link) linkDetails {
	compared := l.Options
	// An import never blocks a link, so a block is no difference.
	compared.Blocked = false
	options, _ := json.Marshal(compared) // clean options always encode, and their times are in UTC
	tags := strings.Join(slices.Sorted(slices.Values(l.Tags)), "\n")
	return linkDetails{l.Title, tags, strconv.FormatInt(l.ExpiresAt.UnixMilli(), 10), string(options)}
}

func (d linkDetails) hash(seed maphash.Seed) (hashes detailHashes) {
	for i, text := range d {
		hashes[i] = uint16(maphash.String(seed, text))
	}
	return hashes
}

// differences names the details that the row specifies and the kept link does not share.
func differences[T comparable](specified linkfile.Specified, row, kept [len(detailNames)]T) (names []string) {
	for i, given := range [len(detailNames)]bool{specified.Title, specified.Tags, specified.Expiry, specified.Options} {
		if given && row[i] != kept[i] {
			names = append(names, detailNames[i])
		}
	}
	return names
}
