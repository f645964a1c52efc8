// Package commands tests the command line against running servers.
package commands
