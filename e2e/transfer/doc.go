// Package transfer tests import and export on the built programs.
package transfer
