// Package dashboard tests control's pages in Chromium, on the built programs.
package dashboard
