// Package faults breaks a running installation in one way after another, and holds it to docs/failures.md.
//
// Every fault in the table (table_test.go) meets the same workload of redirects, votes and edits. A ledger keeps
// what the clients were told, and is compared with what was stored once the fault is mended.
// WAYPOST_FAULTS=long runs the whole table, and plain go test the rows marked short.
package faults
