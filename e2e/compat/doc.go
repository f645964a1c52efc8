// Package compat tests the APIs of other shorteners on the built programs, with Shlink's own client.
package compat
