package edge

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"math/rand/v2"
	"net"
	"net/url"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/sync/errgroup"

	"waypost/edge/internal/clicks/spool"
	"waypost/shared/click"
	"waypost/shared/link"
	"waypost/shared/ops"
	"waypost/shared/poll"
	"waypost/shared/setting"
	"waypost/shared/store/storetest"
)

// opaqueListener hides that its connections are TCP, as TLS does, so all its requests take the ordinary way.
type opaqueListener struct{ net.Listener }

type opaqueConn struct{ *net.TCPConn }

func (l opaqueListener) Accept() (net.Conn, error) {
	c, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return opaqueConn{c.(*net.TCPConn)}, nil
}

// conversation is what one client sends, piece by piece.
type conversation struct {
	pieces    []string
	halfClose bool
}

const pollID = "Poll123"

func pick(random *rand.Rand, from ...string) string { return from[random.IntN(len(from))] }

// randomRequest returns a visit or a vote that is mostly ordinary, and now and then odd or malformed in one or more ways.
func randomRequest(random *rand.Rand) string {
	mostly := func(usual string, others ...string) string {
		if random.IntN(8) > 0 {
			return usual
		}
		return pick(random, others...)
	}
	path := pick(random, "/hot", "/hot", "/hot?a=1", "/options?b=2", mostly("/hot", "/HOT", "/hot+", "/hot/", "/%68ot", "//hot", "/x/../hot", "/hot#f",
		"/expired", "/nothing", "/", "/health", "/robots.txt", "/api/v1/links", "http://go.example/hot", "hot", "*", "/h\x01t", "/a b"))
	method, usualBody := "GET", "|"
	if random.IntN(5) == 0 {
		ballot := mostly(`{"option_indices": [1]}`, `{"option_indices": [0, 1], "more": 1}`, `{"option_indices": [7]}`, "{", strings.Repeat(" ", 5000))
		method, path, usualBody = "POST", "/api/v1/polls/"+mostly(pollID, "nothing")+"/vote", fmt.Sprintf("Content-Length: %d\r\n|%s", len(ballot), ballot)
	}
	framing, body, _ := strings.Cut(mostly(usualBody, "Content-Length: 0\r\n|", "Content-Length: 5\r\n|hello", "Content-Length: 30\r\n|GET /hot HTTP/1.1\r\nHost: a\r\n\r\n",
		"Transfer-Encoding: chunked\r\n|2\r\nhi\r\n0\r\n\r\n", "Transfer-Encoding: identity\r\n|", "Content-Length: x\r\n|", "Expect: 100-continue\r\n|",
		"Content-Length: 1\r\nContent-Length: 2\r\n|ab", "|\r\n"), "|")
	request := mostly(method, "HEAD", "HEAD", "POST", "PUT", "get") + " " + path + " " + mostly("HTTP/1.1", "HTTP/1.1", "HTTP/1.0", "HTTP/2.0", "HTTP") + "\r\n" +
		mostly("Host: localhost\r\n", "Host: go.example\r\n", "hOST: GO.example:80\r\n", "Host: go.example\r\n", "", "Host: user@localhost\r\n", "Host: a:b\r\n", "Host: a\r\nHost: b\r\n") +
		pick(random, "User-Agent: Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0\r\n", "user-agent: curl/8.5.0\r\n", "") +
		pick(random, "Accept-Language: de,en;q=0.5\r\n", "accept-language: ja\r\n", "Accept-Language: fr,\r\n en\r\n", "") +
		pick(random, "Referer: https://example.org/news\r\n", "Accept: text/html\r\n", "") +
		fmt.Sprintf("X-Forwarded-For: %d.51.100.7\r\n", 11+random.IntN(80)) +
		mostly("", "Connection: close\r\n", "Connection: keep-alive\r\n", "Connection: Upgrade, close\r\n", "No colon\r\n", "Bare: newline\n",
			"Cookie: "+strings.Repeat("x", 3000+random.IntN(2000))+"\r\n") +
		framing + "\r\n" + body
	if at := random.IntN(20 * len(request)); at < len(request) {
		return request[:at] + pick(random, "", "\x00", " ", "\n", "\r", ":", "\xff") + request[at+1:]
	}
	return request
}

func randomConversation(random *rand.Rand) conversation {
	var text string
	for range 1 + random.IntN(5) {
		text += randomRequest(random)
	}
	if random.IntN(100) == 0 { // alone, since headers both too long and malformed are refused for whichever shows first
		text = "GET /hot HTTP/1.1\r\nHost: localhost\r\nCookie: " + strings.Repeat("x", 40_000) + "\r\n\r\n"
	}
	c := conversation{halfClose: random.IntN(3) > 0}
	if !c.halfClose {
		text += "GET /hot HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n"
	} else if random.IntN(4) == 0 {
		text = text[:random.IntN(len(text))]
	}
	for range random.IntN(4) {
		at := random.IntN(len(text) + 1)
		if end := strings.Index(text, "\r\n\r\n"); end >= 0 && random.IntN(2) == 0 {
			at = end + 4
		}
		c.pieces, text = append(c.pieces, text[:at]), text[at:]
	}
	c.pieces = append(c.pieces, text)
	return c
}

// varying is what differs between any two answers: the date, a form's random token and a new voter's cookie.
var varying = regexp.MustCompile(`(Date: )[^\r]+ GMT|(name="_once" value=)"\w+"|(waypost_voter=)[^;]+`)

// hold sends the conversation, and returns all that the server sends until it closes.
func (c conversation) hold(address string) (string, error) {
	conn, err := net.Dial("tcp", address)
	if err != nil {
		return "", err
	}
	defer conn.Close()
	// The server may close before it has had everything. What it answered until then can still be read.
	for i, piece := range c.pieces {
		if i > 0 {
			time.Sleep(time.Millisecond) // so that the pieces mostly arrive apart; the answers must not depend on it
		}
		_, _ = io.WriteString(conn, piece)
	}
	if c.halfClose {
		_ = conn.(*net.TCPConn).CloseWrite()
	}
	_ = conn.SetReadDeadline(time.Now().Add(time.Minute))
	answers, err := io.ReadAll(conn)
	if errors.Is(err, syscall.ECONNRESET) {
		err = nil
	}
	return varying.ReplaceAllString(string(answers), "$1$2$3"), err
}

// outcome is what an edge answered in each conversation, how often it stored each click, times aside, and its votes.
type outcome struct {
	answers []string
	clicks  map[string]int
	votes   map[poll.Mark]int64
}

func holdAll(t *testing.T, conversations []conversation, wrap func(net.Listener) net.Listener) outcome {
	stores, made := storetest.Standalone(t), time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC)
	must(t, stores.Domains.Insert(t.Context(), link.Domain{Host: "go.example", Workspace: "team"}))
	for i, l := range []link.Link{
		{Name: link.Name{Key: "hot"}},
		{Name: link.Name{Key: "hot", Domain: "go.example"}},
		{Name: link.Name{Key: "expired"}, ExpiresAt: made.Add(time.Hour)},
		{Name: link.Name{Key: "options"}, Options: link.Options{ForwardQuery: true, Rules: []link.Rule{{Languages: []string{"ja"}, URL: "https://example.com/ja"}}}},
	} {
		l.ID, l.Workspace, l.URL, l.CreatedAt = fmt.Sprint("link", i), "team", fmt.Sprint("https://example.com/", i), made
		_, err := stores.Links.Create(t.Context(), []link.Link{l})
		must(t, err)
	}
	must(t, stores.Polls.Create(t.Context(), poll.Poll{ID: pollID, Title: "Lunch?", Options: []string{"Soup", "Salad"}, CreatedAt: made}))
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	env := ops.Env{
		Server:   setting.Server{BaseURL: &url.URL{Scheme: "http", Host: "localhost"}},
		Listener: wrap(listener), Log: slog.New(slog.DiscardHandler), Metrics: prometheus.NewRegistry(),
	}
	must(t, env.TrustedProxies.UnmarshalText([]byte("127.0.0.1")))
	clickSpool, err := spool.Open(t.TempDir(), 64<<20)
	must(t, err)
	defer func() { must(t, clickSpool.Close()) }()
	p, err := assemble(t.Context(), Config{CacheSize: 1 << 20, MaxConnections: len(conversations)}, env, stores, clickSpool, nil)
	must(t, err)
	stopTasks := p.start(t.Context())
	go func() { _ = p.server.Serve() }() // a failure shows in the conversations

	got := outcome{answers: make([]string, len(conversations)), clicks: map[string]int{}}
	var clients errgroup.Group
	clients.SetLimit(16)
	for i, c := range conversations {
		clients.Go(func() (err error) {
			if got.answers[i], err = c.hold(listener.Addr().String()); err != nil {
				return fmt.Errorf("conversation %d, %.500q: %w", i, c.pieces, err)
			}
			return nil
		})
	}
	err = errors.Join(clients.Wait(), p.server.Shutdown(t.Context()))
	stopTasks()
	must(t, errors.Join(err, p.shipper.Drain(t.Context())))
	must(t, stores.Analytics.Dump(t.Context(), func(part click.Part) error {
		for _, c := range part.Clicks {
			c.UnixMilli, c.Visitor = 0, 0 // the visitor's hash changes at midnight
			got.clicks[fmt.Sprintf("%+v", c)]++
		}
		return nil
	}))
	tally, err := stores.Tallies.Read(t.Context(), pollID, poll.Stamp{})
	must(t, err)
	got.votes = tally.Counts
	return got
}

func TestTheShortWayAndTheOrdinaryWayGiveTheSameAnswersClicksAndVotes(t *testing.T) {
	random := rand.New(rand.NewPCG(12, 1))
	conversations := make([]conversation, 3000)
	for i := range conversations {
		conversations[i] = randomConversation(random)
	}
	short := holdAll(t, conversations, func(l net.Listener) net.Listener { return l })
	ordinary := holdAll(t, conversations, func(l net.Listener) net.Listener { return opaqueListener{l} })

	for i, c := range conversations {
		if a, b := short.answers[i], ordinary.answers[i]; a != b {
			for a != "" && b != "" && a[0] == b[0] {
				a, b = a[1:], b[1:]
			}
			t.Errorf("conversation %d, %.900q: after the same start the short way gave %.200q, the ordinary way %.200q", i, c.pieces, a, b)
		}
	}
	if !maps.Equal(short.clicks, ordinary.clicks) || len(short.clicks) < 100 {
		t.Errorf("the clicks differ, or are few: %d kinds the short way, %d the ordinary way", len(short.clicks), len(ordinary.clicks))
	}
	if !maps.Equal(short.votes, ordinary.votes) || short.votes["1"] < 100 {
		t.Errorf("the votes differ, or are few: %v the short way, %v the ordinary way", short.votes, ordinary.votes)
	}
	all := strings.Join(short.answers, "")
	for _, status := range []string{"100", "200", "302", "400", "404", "405", "410", "413"} {
		if !strings.Contains(all, "HTTP/1.1 "+status) {
			t.Errorf("no request was answered with %s", status)
		}
	}
}
