package poll

import "slices"

// Schulze is a count by the Schulze method. Without ballots it has no ranking and no winners.
type Schulze struct {
	// Ranking lists the places from first to last; tied options share one.
	Ranking [][]string `json:"ranking"`
	Winners []string   `json:"winners"`
}

func (e election) schulze() Schulze {
	result := Schulze{Ranking: [][]string{}, Winners: []string{}}
	if e.ballots == 0 {
		return result
	}
	paths := strongestPaths(e.preferences())
	for left := e.allOptions(); len(left) > 0; {
		unbeaten := filter(left, func(a int) bool {
			return !slices.ContainsFunc(left, func(b int) bool { return paths[b][a] > paths[a][b] })
		})
		result.Ranking = append(result.Ranking, e.names(unbeaten))
		left = filter(left, func(option int) bool { return !slices.Contains(unbeaten, option) })
	}
	result.Winners = result.Ranking[0]
	return result
}

// preferences returns how many ballots put a before b, at [a][b]. An unranked option is after every ranked one.
func (e election) preferences() [][]int64 {
	prefer := square(len(e.options))
	for _, p := range e.places {
		for other := range e.options {
			if other != p.option && !p.above.has(other) {
				prefer[p.option][other] += p.ballots
			}
		}
	}
	return prefer
}

// strongestPaths measures a win by the winner's votes, and a chain of wins by its weakest.
func strongestPaths(prefer [][]int64) [][]int64 {
	paths := square(len(prefer))
	for a := range paths {
		for b := range paths {
			if prefer[a][b] > prefer[b][a] {
				paths[a][b] = prefer[a][b]
			}
		}
	}
	for via := range paths {
		for a := range paths {
			for b := range paths {
				paths[a][b] = max(paths[a][b], min(paths[a][via], paths[via][b]))
			}
		}
	}
	return paths
}

func square(n int) [][]int64 {
	rows := make([][]int64, n)
	for i := range rows {
		rows[i] = make([]int64, n)
	}
	return rows
}
