package paging

import "encoding/base64"

// Cursor returns the cursor for a position, which Decode reads.
func Cursor(position string) string { return base64.RawURLEncoding.EncodeToString([]byte(position)) }
