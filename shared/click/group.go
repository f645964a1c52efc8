package click

// MaxGroups is the most groups that one query counts.
const MaxGroups = 100

// LinkGroup is links whose clicks are counted together, such as those of one tag. It names each link once.
type LinkGroup struct {
	Name  string
	Links []string
}

// Group is the statistics of a LinkGroup. Someone who clicked several of its links is one visitor.
type Group struct {
	Name     string `json:"name"`
	Clicks   int64  `json:"clicks"`
	Visitors int64  `json:"visitors"`
	Outcome
	Series []Point `json:"series"`
}

// GroupsByLink returns, for each link that is in any of the query's Groups, the indexes of those.
func (q *Query) GroupsByLink() map[string][]int {
	groups := map[string][]int{}
	for i, group := range q.Groups {
		for _, id := range group.Links {
			groups[id] = append(groups[id], i)
		}
	}
	return groups
}
