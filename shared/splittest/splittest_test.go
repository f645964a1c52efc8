package splittest

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// arms takes each variant's converted clicks, then its clicks.
func arms(counts ...int64) (all []Arm) {
	for i := 0; i < len(counts); i += 2 {
		all = append(all, Arm{Converted: counts[i], Clicks: counts[i+1]})
	}
	return all
}

// The ends of a Wilson interval are the rates from which the observed one lies z standard errors away.
func TestAnIntervalEndsWhereTheScoreTestRejects(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		clicks := rapid.Int64Range(1, 1e7).Draw(t, "clicks")
		v := measure(1, Arm{Clicks: clicks, Converted: rapid.Int64Range(0, clicks+3).Draw(t, "converted")})
		if v.Low < 0 || v.Low > v.Rate || v.Rate > v.High || v.High > 1 || v.Low == v.High {
			t.Fatalf("out of order: %+v", v)
		}
		for _, end := range []float64{v.Low, v.High} {
			if off := float64(clicks)*(v.Rate-end)*(v.Rate-end) - 1.96*1.96*end*(1-end); math.Abs(off) > 1e-4 {
				t.Fatalf("%v is no end for %+v", end, v)
			}
		}
	})
}

func TestVerdicts(t *testing.T) {
	for name, c := range map[string]struct {
		arms    []Arm
		verdict Verdict
		winner  int
		says    string
	}{
		"no variants":                    {nil, TooEarly, 0, "two variants"},
		"one variant":                    {arms(500, 1000), TooEarly, 0, "two variants"},
		"no clicks":                      {arms(0, 0, 0, 0), TooEarly, 0, "100 clicks"},
		"a wide gap on few clicks":       {arms(60, 99, 1, 500), TooEarly, 0, "100 clicks"},
		"few conversions":                {arms(19, 5000, 0, 5000), TooEarly, 0, "20 clicks that converted"},
		"a gap that could be chance":     {arms(30, 500, 40, 500), TooEarly, 0, "could be chance"},
		"a clear gap":                    {arms(50, 1000, 100, 1000), Decided, 2, "Variant 2"},
		"the rate counts, not the sum":   {arms(60, 300, 200, 4000), Decided, 1, "Variant 1"},
		"two ahead of a third":           {arms(100, 1000, 10, 1000, 105, 1000), TooEarly, 0, "could be chance"},
		"the same on many clicks":        {arms(1000, 20000, 1010, 20000), NoDifference, 0, "equally well"},
		"the same, and a third far back": {arms(1000, 20000, 1010, 20000, 0, 200), NoDifference, 0, "equally well"},
	} {
		if got := Judge(c.arms); got.Verdict != c.verdict || got.Winner != c.winner || !strings.Contains(got.Summary, c.says) || got.Variants == nil {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

func TestAnOwnerWhoLooksEveryDayIsSeldomMisled(t *testing.T) {
	const tests, days, daily = 400, 30, 100
	random := rand.New(rand.NewPCG(1, 2))
	firstWinners := func(rates ...float64) (wins [3]int) {
		for range tests {
			counts, winner := make([]Arm, len(rates)), 0
			for day := 0; day < days && winner == 0; day++ {
				for i := range daily * len(rates) {
					arm := &counts[i%len(rates)]
					if arm.Clicks++; random.Float64() < rates[i%len(rates)] {
						arm.Converted++
					}
				}
				winner = Judge(counts).Winner
			}
			wins[winner]++
		}
		return wins
	}
	if wins := firstWinners(0.05, 0.05); wins[1]+wins[2] > tests*7/100 {
		t.Errorf("equal variants gave the winners %v", wins)
	}
	if wins := firstWinners(0.05, 0.08); wins[2] < tests*9/10 || wins[1] > 1 {
		t.Errorf("a better variant 2 gave the winners %v", wins)
	}
}
