package transfer

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"
	"time"

	"waypost/e2e/stack"
	"waypost/shared/click"
)

const (
	dumpDays     = 730
	dumpsStats   = "/api/v1/stats?interval=day&from=2022-01-01&to=2023-12-31"
	chromeHeader = "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/%d.0.0.0 Safari/537.36"
)

// writeDump writes a dump as mysqldump does, but with its clicks in no order, and returns the clicks of each day.
func writeDump(file io.Writer, links, clicks int) (daily []int64, _ error) {
	w, random := bufio.NewWriter(file), rand.New(rand.NewPCG(1, 2))
	start := time.Date(2022, 1, 1, 0, 0, 0, 0, time.UTC)
	daily, totals := make([]int64, dumpDays), make([]int, links)
	beginRow := func(table string, i int) {
		if i%4000 == 0 {
			fmt.Fprintf(w, ";\nINSERT INTO `yourls_%s` VALUES ", table)
		} else {
			fmt.Fprint(w, ",")
		}
	}
	fmt.Fprint(w, "/*!40103 SET TIME_ZONE='+00:00' */")
	for i := range clicks {
		second, link := random.IntN(dumpDays*86400), random.IntN(1+random.IntN(links))
		daily[second/86400]++
		totals[link]++
		beginRow("log", i)
		fmt.Fprintf(w, "(%d,'%s','y%d','https://site%d.example/page','"+chromeHeader+"','%d.%d.%d.7','DE')", i+1,
			start.Add(time.Duration(second)*time.Second).Format(time.DateTime), link, random.IntN(2000), 100+random.IntN(40), 1+random.IntN(99), random.IntN(256), random.IntN(256))
	}
	for i, total := range totals {
		beginRow("url", i)
		fmt.Fprintf(w, "('y%d','https://example.com/%d','Page %d','2021-01-01 00:00:00','192.0.2.1',%d)", i, i, i, total)
	}
	fmt.Fprint(w, ";\n")
	return daily, w.Flush()
}

func expectDaily(t testing.TB, owner stack.Client, daily []int64) {
	t.Helper()
	series := stack.Decode[click.Stats](t, owner.Get(t, dumpsStats).Expect(t, http.StatusOK)).Series
	for day, want := range daily {
		if series[day].Clicks != want {
			t.Fatalf("%v has %d clicks, want %d", series[day].Start, series[day].Clicks, want)
		}
	}
}

func packedDumpByCommand(t *testing.T, s *stack.Stack, owner stack.Client) {
	var file bytes.Buffer
	packer, err := gzip.NewWriterLevel(&file, gzip.NoCompression)
	stack.Must(t, err)
	daily, err := writeDump(packer, 3, 12)
	stack.Must(t, err)
	_, err = io.WriteString(packer, strings.Repeat("-- so that the file is a large one\n", 1<<15))
	stack.Must(t, err)
	stack.Must(t, packer.Close())
	result := stack.Run(t, []string{"WAYPOST_SERVER=" + s.URL, "WAYPOST_KEY=" + owner.Token}, "waypost", "import", onDisk(t, "yourls.sql.gz", file.String()))
	if !strings.Contains(result.Stdout, "Read as yourls-sql: 3 created") || !strings.Contains(result.Stdout, "12 added") || !strings.Contains(result.Stderr, "The file is sent") {
		t.Errorf("the command gave %+v", result)
	}
	expectDaily(t, owner, daily)
}

// BenchmarkAMillionClicks imports a dump into a standalone server, and then again. Run it with -benchtime 1x.
func BenchmarkAMillionClicks(b *testing.B) {
	var dump strings.Builder
	daily, err := writeDump(&dump, 10_000, 1_000_000)
	stack.Must(b, err)
	s := stack.Start(b, stack.Options{Setup: stack.Standalone, Flags: []string{"--rate-limits=false"}})
	owner := s.SignUp(b, "owner@example.com")
	resident := func() float64 {
		size, err := s.Edges[0].Metric(b.Context(), "process_resident_memory_bytes")
		stack.Must(b, err)
		return size / (1 << 20)
	}
	b.ReportMetric(float64(dump.Len())/(1<<20), "MiB-dump")
	b.ReportMetric(resident(), "MiB-before")
	var peak float64
	for _, run := range []string{"first", "again"} {
		req, err := http.NewRequestWithContext(b.Context(), http.MethodPost, s.URL+"/api/v1/imports", strings.NewReader(dump.String()))
		stack.Must(b, err)
		req.Header.Set("Authorization", "Bearer "+owner.Token)
		start, answered := time.Now(), make(chan error, 1)
		go func() {
			resp, err := http.DefaultClient.Do(req)
			if err == nil {
				if err = resp.Body.Close(); resp.StatusCode != http.StatusOK {
					err = fmt.Errorf("the import answered %s", resp.Status)
				}
			}
			answered <- err
		}()
		for samples := time.Tick(100 * time.Millisecond); len(answered) == 0; <-samples {
			peak = max(peak, resident())
		}
		stack.Must(b, <-answered)
		b.ReportMetric(time.Since(start).Seconds(), "s-"+run)
		expectDaily(b, owner, daily)
	}
	b.ReportMetric(peak, "MiB-peak")
}
