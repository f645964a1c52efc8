package load

import (
	"bufio"
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
)

// answeringAtOnce is how many phones have a vote under way at one time.
const answeringAtOnce = 1024

// ballotFields finds the question and the shape in an event of a room's page.
var ballotFields = regexp.MustCompile(`name="(poll|shape)" value="(\w+)"`)

// Hall is the phones in one room. Each does what the room's page does: it loads the page, follows its stream, and posts its form.
type Hall struct {
	room   *url.URL
	phones []*phone
	// seen gets an event each time a phone is shown another question's ballot.
	seen    chan shown
	failed  chan error
	streams sync.WaitGroup
}

type phone struct {
	number int
	conn   net.Conn
	// headers are those of its every request, with its cookie.
	headers string
	// form names the question that it was last shown. It is written before that is reported.
	form string
}

type shown struct {
	poll string
	at   time.Time
}

// NewHall returns a hall without phones, for up to size of them. The caller closes it.
func NewHall(room *url.URL, size int) *Hall {
	return &Hall{room: room, seen: make(chan shown, size), failed: make(chan error, 1)}
}

// Size is the number of phones.
func (h *Hall) Size() int { return len(h.phones) }

// Join adds phones, and returns when each has been shown the current question, whose poll is given.
func (h *Hall) Join(ctx context.Context, count int, poll string) error {
	languages := []string{"en-GB,en;q=0.9", "de-DE,de;q=0.9,en;q=0.8", "es", "ja"}
	joining, ctx := errgroup.WithContext(ctx)
	joining.SetLimit(Connections)
	for i := range count {
		p := &phone{number: len(h.phones), headers: "Host: " + h.room.Host + "\r\nAccept-Language: " + languages[i%len(languages)] + "\r\nSec-Fetch-Site: same-origin\r\n"}
		h.phones = append(h.phones, p)
		joining.Go(func() error { return h.join(ctx, p) })
	}
	if err := joining.Wait(); err != nil {
		return fmt.Errorf("a phone that joins: %w", err)
	}
	_, err := h.await(count, poll, time.Now())
	return err
}

func (h *Hall) dial(ctx context.Context, p *phone) (net.Conn, error) {
	dialer, port := &net.Dialer{KeepAlive: -1}, h.room.Port()
	if port == "" {
		port = h.room.Scheme
	}
	// Linux searches for a free port ever longer as one address nears 14,000 connections to a server, so on loopback each phone has its own.
	if server := net.ParseIP(h.room.Hostname()); server.To4() != nil && server.IsLoopback() {
		dialer.LocalAddr = &net.TCPAddr{IP: net.IPv4(127, 1+byte(p.number>>16), byte(p.number>>8), byte(p.number))}
	}
	address := net.JoinHostPort(h.room.Hostname(), port)
	if h.room.Scheme == "https" {
		return (&tls.Dialer{NetDialer: dialer}).DialContext(ctx, "tcp", address)
	}
	return dialer.DialContext(ctx, "tcp", address)
}

// exchange sends a request, and returns the answer unless it has another status.
func exchange(conn net.Conn, answers *bufio.Reader, request string, status int) (*http.Response, error) {
	if err := conn.SetDeadline(time.Now().Add(patience)); err != nil {
		return nil, err
	}
	if _, err := io.WriteString(conn, request); err != nil {
		return nil, err
	}
	answer, err := http.ReadResponse(answers, nil)
	if err == nil && answer.StatusCode != status {
		text, _ := io.ReadAll(io.LimitReader(answer.Body, 300))
		return nil, fmt.Errorf("got %s: %s", answer.Status, text)
	}
	return answer, err
}

func (h *Hall) join(ctx context.Context, p *phone) (err error) {
	if p.conn, err = h.dial(ctx, p); err != nil {
		return err
	}
	answers := bufio.NewReader(p.conn)
	page, err := exchange(p.conn, answers, "GET "+h.room.Path+" HTTP/1.1\r\n"+p.headers+"\r\n", http.StatusOK)
	if err != nil {
		return err
	}
	cookie, _, _ := strings.Cut(page.Header.Get("Set-Cookie"), ";")
	if p.headers += "Cookie: " + cookie + "\r\n"; cookie == "" {
		return errors.New("the page set no cookie")
	}
	if err := page.Body.Close(); err != nil { // which reads the rest
		return err
	}
	stream, err := exchange(p.conn, answers, "GET "+h.room.Path+"/live HTTP/1.1\r\n"+p.headers+"\r\n", http.StatusOK)
	if err != nil {
		return err
	}
	h.streams.Go(func() {
		err := errors.Join(p.conn.SetDeadline(time.Time{}), h.follow(p, stream.Body))
		select {
		case h.failed <- fmt.Errorf("a phone's stream ended: %w", errors.Join(io.ErrUnexpectedEOF, err)):
		default:
		}
	})
	return nil
}

// follow reads a stream until it ends. A question counts as shown at the end of the first event in which it takes votes.
func (h *Hall) follow(p *phone, stream io.Reader) error {
	var poll, form, reported string
	open := false
	lines := bufio.NewScanner(stream)
	for lines.Scan() {
		switch line := lines.Bytes(); {
		case len(line) == 0:
			if open && poll != reported {
				p.form, reported = form, poll
				h.seen <- shown{poll, time.Now()}
			}
			form, open = "", false
		case bytes.Contains(line, []byte(" data-open")):
			open = true
		case bytes.Contains(line, []byte(`type="hidden"`)):
			for _, field := range ballotFields.FindAllSubmatch(line, -1) {
				if form += string(field[1]) + "=" + string(field[2]) + "&"; string(field[1]) == "poll" {
					poll = string(field[2])
				}
			}
		}
	}
	return lines.Err()
}

// Await waits until every phone has been shown the poll, and returns each one's delay, measured from since.
func (h *Hall) Await(poll string, since time.Time) (Latencies, error) {
	return h.await(len(h.phones), poll, since)
}

func (h *Hall) await(count int, poll string, since time.Time) (Latencies, error) {
	took, tooLate := make(Latencies, 0, count), time.After(patience)
	for len(took) < count {
		select {
		case s := <-h.seen:
			if s.poll != poll {
				return nil, fmt.Errorf("a phone was shown the poll %s, not %s", s.poll, poll)
			}
			took = append(took, s.at.Sub(since))
		case err := <-h.failed:
			return nil, err
		case <-tooLate:
			return nil, fmt.Errorf("%d of %d phones were not shown the poll %s", count-len(took), count, poll)
		}
	}
	return took, nil
}

// Answer has phone number i choose option i modulo options, on a new connection. It returns when every vote is accepted.
func (h *Hall) Answer(ctx context.Context, options int) error {
	answering, ctx := errgroup.WithContext(ctx)
	for worker := range answeringAtOnce {
		answering.Go(func() (err error) {
			answers := bufio.NewReaderSize(nil, 1024)
			for i := worker; i < len(h.phones) && err == nil; i += answeringAtOnce {
				p := h.phones[i]
				err = h.post(ctx, p, answers, fmt.Sprintf("%soption=%d&nonce=%026d", p.form, i%options, i))
			}
			return err
		})
	}
	return answering.Wait()
}

func (h *Hall) post(ctx context.Context, p *phone, answers *bufio.Reader, form string) error {
	conn, err := h.dial(ctx, p)
	if err != nil {
		return err
	}
	defer conn.Close()
	answers.Reset(conn)
	request := fmt.Sprintf("POST %s HTTP/1.1\r\n%sAccept: application/json\r\nConnection: close\r\n"+
		"Content-Type: application/x-www-form-urlencoded\r\nContent-Length: %d\r\n\r\n%s", h.room.Path, p.headers, len(form), form)
	accepted, err := exchange(conn, answers, request, http.StatusNoContent)
	if err != nil {
		return fmt.Errorf("a phone's vote: %w", err)
	}
	defer accepted.Body.Close()
	// The server closes first, so that this side's port is free at once.
	_, err = io.Copy(io.Discard, answers)
	return err
}

// Close ends the streams.
func (h *Hall) Close() {
	for _, p := range h.phones {
		if p.conn != nil {
			_ = p.conn.Close()
		}
	}
	go func() { h.streams.Wait(); close(h.seen) }()
	for range h.seen { // a stream may be waiting to report
	}
}
