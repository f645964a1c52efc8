package room

import (
	"crypto/rand"
	"encoding/binary"
	"strconv"
	"unicode"
)

// CodeLength is the number of digits in a room's code.
const CodeLength = 8

// NewCode returns a random code. None starts with 0, which spreadsheets and people drop.
func NewCode() string {
	const lowest = 10_000_000
	var raw [8]byte
	_, _ = rand.Read(raw[:]) // never fails
	return strconv.FormatUint(lowest+binary.LittleEndian.Uint64(raw[:])%(9*lowest), 10)
}

// ParseCode returns the code in what a person typed. It ignores spaces and hyphens, and reads the full-width digits of Japanese and Chinese keyboards.
func ParseCode(typed string) (code string, ok bool) {
	var digits [CodeLength]byte
	n := 0
	for _, r := range typed {
		if r >= '０' && r <= '９' {
			r += '0' - '０'
		}
		switch {
		case r >= '0' && r <= '9' && n < CodeLength:
			digits[n] = byte(r)
			n++
		case !unicode.IsSpace(r) && !unicode.Is(unicode.Hyphen, r) && !unicode.Is(unicode.Dash, r):
			return "", false
		}
	}
	if n < CodeLength {
		return "", false
	}
	return string(digits[:]), true
}

// SpacedCode is the code as screens show it: "1234 5678".
func (r *Room) SpacedCode() string { return r.ID[:CodeLength/2] + " " + r.ID[CodeLength/2:] }
