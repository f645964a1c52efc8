// Package settings tests how the three servers read their settings, and holds the manual to their flags.
package settings
