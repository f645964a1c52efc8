package remote

import "testing"

func TestAPollIsNamedByItsIDOrAnyOfItsPages(t *testing.T) {
	for _, given := range []string{
		"Ab3dE9x", "go.example.com/Ab3dE9x", "https://go.example.com/Ab3dE9x/", "https://go.example.com/Ab3dE9x?invite=x",
		"https://go.example.com/Ab3dE9x/results#rounds", "https://go.example.com/Ab3dE9x/present", "localhost:8080/Ab3dE9x/embed/",
		"https://go.example.com/api/v1/polls/Ab3dE9x/vote",
	} {
		if got := (OnePoll{given}).id(); got != "Ab3dE9x" {
			t.Errorf("%s names the poll %q", given, got)
		}
	}
}
