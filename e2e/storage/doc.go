// Package storage tests how the built programs treat their data: backups, and engines that ask for TLS and credentials.
package storage
