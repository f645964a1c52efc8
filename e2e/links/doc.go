// Package links tests short links through the built programs, in both set-ups.
package links
