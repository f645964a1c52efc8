package background

import "slices"

const comparisonsPerPause = 1024

// SortFunc is slices.SortFunc that calls pause every so often.
func SortFunc[T any](values []T, pause func(), compare func(a, b T) int) {
	comparisons := 0
	slices.SortFunc(values, func(a, b T) int {
		if comparisons++; comparisons%comparisonsPerPause == 0 {
			pause()
		}
		return compare(a, b)
	})
}
