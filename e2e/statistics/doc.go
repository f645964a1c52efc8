// Package statistics tests the statistics of the built programs: their page, their filters, and the erasing of clicks.
package statistics
