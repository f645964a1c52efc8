//go:build !linux

package spool

import "os"

func allocate(file *os.File, size int64) error { return writeZeros(file, size) }
