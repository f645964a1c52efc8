package api

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestFastParseAgreesWithJSON(t *testing.T) {
	if got, ok := fastParse(nil, []byte(`{"option_indices": [0, 2,9]}`)); !ok || !slices.Equal(got, []int{0, 2, 9}) {
		t.Errorf("got %v, %v", got, ok)
	}
	piece := rapid.SampledFrom([]string{"0", "7", ",", ",3", ", 1", " ", "-", "]", "[", "]}", "null", `],"invite":["`})
	rapid.Check(t, func(t *rapid.T) {
		body := []byte(`{"option_indices":[` + strings.Join(rapid.SliceOfN(piece, 0, 4).Draw(t, "list"), "") + "]}")
		got, ok := fastParse(nil, body)
		var want struct {
			Indices []int `json:"option_indices"`
		}
		if err := json.Unmarshal(body, &want); ok && (err != nil || !slices.Equal(got, want.Indices)) {
			t.Fatalf("%s gives %v, and as JSON %v, %v", body, got, want.Indices, err)
		}
	})
}

// BenchmarkParse shows the gain of fastParse. A trailing newline sends the same body to encoding/json.
func BenchmarkParse(b *testing.B) {
	for name, end := range map[string]string{"fastParse": "", "json": "\n"} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			r := &voteRequest{body: []byte(`{"option_indices": [0, 2]}` + end)}
			for b.Loop() {
				if err := r.parse(); err != nil || len(r.ballot) != 2 {
					b.Fatal(r.ballot, err)
				}
			}
		})
	}
}
