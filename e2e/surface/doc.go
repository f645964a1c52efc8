// Package surface fails when something that a release offered to programs is gone. docs/upgrading.md says what that is.
//
// A file under testdata is named after a release's tag or commit, and lists one fact a line, as read from that release's
// programs and source. Today's are read the same way, and must include them all. To add a release:
//
//	go test ./e2e/surface -record TAG
package surface
