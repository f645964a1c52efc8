// Package upgrade holds today's programs to the data that each release stored.
//
// A folder under testdata is named after a release's tag or commit, was written by that release's programs, and never
// changes. Beside the data are requests with the answers that the release gave on it. To add a release:
//
//	go test ./e2e/upgrade -run TestStoredData -record TAG
package upgrade
