// Package webhooks tests the built programs' webhooks through a kill, and their pages in a browser.
package webhooks
