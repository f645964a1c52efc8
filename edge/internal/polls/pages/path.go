package pages

import "bytes"

// Cut parses a path such as /KEY/results into the key's path and the page, for a key of any length.
// For any other path it returns that path and Ballot.
func Cut(path []byte) (key []byte, page Page) {
	if end := bytes.LastIndexByte(path, '/'); end > 1 {
		for _, page := range [...]Page{tally, live, embedded, present, download} {
			if string(path[end:]) == string(page) {
				return path[:end], page
			}
		}
	}
	return path, Ballot
}
