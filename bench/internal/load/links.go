// Package load generates links and visitors, and sends their requests: as fast as a server answers (wrk),
// at a fixed rate, once for each link, or as streams that stay open.
package load

import (
	"bufio"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"time"
)

// Links is an endless list of synthetic links, of which a run creates some.
type Links struct {
	// Salt keeps the keys of two runs on one deployment apart.
	Salt uint32
}

// Key returns seven letters and digits that look random, and differ for each i.
func (l Links) Key(i int) string {
	const span, step = 36 * 36 * 36 * 36 * 36 * 36 * 36, 48_431_716_939 // they share no factor
	return strconv.FormatUint(span+(uint64(i)*step+uint64(l.Salt))%span, 36)[1:]
}

// Path is where link i is visited.
func (l Links) Path(i int) string { return "/" + l.Key(i) }

// URL is where link i leads. All have the same length.
func (l Links) URL(i int) string {
	return "https://example.com/articles/" + l.Key(i) + "/a-page-with-a-title?utm_source=newsletter"
}

// WriteCSV writes count links, starting at first, to a file for the import. They expire in a day.
func (l Links) WriteCSV(path string, first, count int) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(file)
	expiry := time.Now().Add(24 * time.Hour).UTC().Format(time.RFC3339)
	seasons := []string{"spring", "summer", "autumn", "winter"}
	fmt.Fprintln(out, "key,url,title,tags,expires_at")
	for i := first; i < first+count; i++ {
		fmt.Fprintf(out, "%s,%s,The %s report topic%03d,team%02d,%s\n", l.Key(i), l.URL(i), seasons[i%len(seasons)], i%997, i%50, expiry)
	}
	return errors.Join(out.Flush(), file.Close())
}

// Zipf returns random picks among the first n links, in which the second is about half as likely as the first, and so on.
func Zipf(n, draws int) []int {
	zipf := rand.NewZipf(rand.New(rand.NewPCG(1, 1)), 1.01, 1, uint64(n-1))
	drawn := make([]int, draws)
	for i := range drawn {
		drawn[i] = int(zipf.Uint64())
	}
	return drawn
}

// Range returns the numbers of count links, starting at first.
func Range(first, count int) []int {
	numbers := make([]int, count)
	for i := range numbers {
		numbers[i] = first + i
	}
	return numbers
}

// Paths returns where the links are visited.
func (l Links) Paths(numbers []int) []string {
	paths := make([]string, len(numbers))
	for i, n := range numbers {
		paths[i] = l.Path(n)
	}
	return paths
}
