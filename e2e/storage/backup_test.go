package storage

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/pquerna/otp/totp"

	"waypost/e2e/receiver"
	"waypost/e2e/stack"
	"waypost/shared/store/storetest"
)

// waypost runs a command, and ends the test unless it exits with the code and prints the text.
func waypost(t *testing.T, code int, text string, storage []string, args ...string) {
	t.Helper()
	expect(t, code, text, "waypost", slices.Concat(args, storage)...)
}

func expect(t *testing.T, code int, text, program string, args ...string) {
	t.Helper()
	r := stack.Run(t, nil, program, args...)
	if r.ExitCode != code || !strings.Contains(r.Stdout+r.Stderr, text) {
		t.Fatalf("%s %v: got %+v, want code %d and %q", program, args, r, code, text)
	}
}

func newPoll(t *testing.T, c stack.Client, oneVotePer string) (path string) {
	return createPoll(t, c, fmt.Sprintf(`{"title": "Lunch?", "options": ["Soup", "Pie"], "one_vote_per": %q}`, oneVotePer))
}

func createPoll(t *testing.T, c stack.Client, body string) (path string) {
	type created struct {
		ID string `json:"poll_id"`
	}
	return "/api/v1/polls/" + stack.Decode[created](t, c.Post(t, "/api/v1/polls", body).Expect(t, http.StatusCreated)).ID
}

const ballot = `{"option_indices": [1]}`

// invitedBallots makes two invites, and returns a ballot for each.
func invitedBallots(t *testing.T, owner stack.Client, poll string) (ballots []string) {
	type made struct{ Invites []struct{ Token string } }
	for _, invite := range stack.Decode[made](t, owner.Post(t, poll+"/invites", `{"count": 2}`).Expect(t, http.StatusCreated)).Invites {
		ballots = append(ballots, fmt.Sprintf(`{"option_indices": [0], "invite": %q}`, invite.Token))
	}
	return ballots
}

// withSecondFactor turns a user's second factor on, and returns a recovery code.
func withSecondFactor(t *testing.T, user stack.Client) string {
	const path = "/api/v1/me/second-factor"
	code, err := totp.GenerateCode(stack.Decode[struct{ Key string }](t, user.Get(t, path)).Key, time.Now())
	stack.Must(t, err)
	return stack.Decode[struct {
		Codes []string `json:"recovery_codes"`
	}](t, user.Post(t, path, fmt.Sprintf(`{"password": %q, "code": %q}`, stack.Password, code)).Expect(t, http.StatusCreated)).Codes[0]
}

// keepBusy has another user shorten and visit until stop is called.
func keepBusy(t *testing.T, s *stack.Stack) (stop func()) {
	other := s.SignUp(t, "other@example.com")
	busy := other.Shorten(t, `{"url": "https://example.com/busy"}`)
	ctx, cancel := context.WithCancel(t.Context())
	var user sync.WaitGroup
	user.Go(func() {
		for ctx.Err() == nil {
			created, _ := other.Try(ctx, http.MethodPost, "/api/v1/links", `{"url": "https://example.com/more"}`)
			visited, _ := other.Try(ctx, http.MethodGet, busy.Path(), "")
			if ctx.Err() == nil && (created.Status != http.StatusCreated || visited.Status != http.StatusFound) {
				t.Errorf("during the backup: statuses %d and %d", created.Status, visited.Status)
				return
			}
		}
	})
	stop = func() { cancel(); user.Wait() }
	t.Cleanup(stop)
	return stop
}

func TestAStandaloneInUseMovesIntoACluster(t *testing.T) {
	toLoopback := []string{"--webhook-networks=127.0.0.0/8"}
	old := stack.Start(t, stack.Options{Flags: []string{"--secret", stack.Secret, "--rate-limits=false"}, ControlFlags: toLoopback})
	owner, visitor := old.SignUp(t, "owner@example.com"), old.Client()
	type secrets struct {
		Key, Token string
	}
	key := stack.Decode[secrets](t, owner.Post(t, "/api/v1/keys", `{"name": "script", "scopes": ["read"], "owner": "workspace"}`).Expect(t, http.StatusCreated)).Key
	plain := owner.Shorten(t, `{"url": "https://example.com/a?b=c+d", "title": "Spring sale", "tags": ["news"]}`)
	limited := owner.Shorten(t, `{"url": "https://example.com/twice", "max_visits": 2}`)
	for _, agent := range []string{"Mozilla/5.0 (X11; Linux x86_64; rv:130.0) Gecko/20100101 Firefox/130.0", "curl/8.0", "Googlebot/2.1"} {
		visitor.With("User-Agent", agent).With("Referer", "https://news.example/").Get(t, plain.Path()).Expect(t, http.StatusFound)
	}
	visitor.Get(t, limited.Path()).Expect(t, http.StatusFound)
	owner.AwaitClicks(t, plain, 3)
	owner.AwaitClicks(t, limited, 1)

	byAddress, byInvite := newPoll(t, owner, "ip"), newPoll(t, owner, "invite")
	invited := invitedBallots(t, owner, byInvite)
	visitor.Post(t, byAddress+"/vote", ballot).Expect(t, http.StatusOK)
	visitor.Post(t, byInvite+"/vote", invited[0]).Expect(t, http.StatusOK)

	roomGoesOn := roomUnderWay(t, owner, visitor)
	hook, recoveryCode := receiver.Subscribe(t, owner, "link.deleted"), withSecondFactor(t, old.SignUp(t, "guarded@example.com"))

	file, stop := filepath.Join(t.TempDir(), "move.jsonl.gz"), keepBusy(t, old)
	waypost(t, 0, "polls: 4", old.StorageFlags(), "backup", file)
	stop()
	engines := storetest.Engines(t)
	target := stack.Options{Setup: stack.Cluster, ControlFlags: toLoopback, MongoURL: engines.MongoURL, RedisURL: engines.RedisURL, ClickHouseURL: engines.ClickHouseURL}
	waypost(t, 0, "Restored", (&stack.Stack{Options: target}).StorageFlags(), "restore", file)
	moved := stack.Start(t, target)
	waypost(t, 1, "not empty", moved.StorageFlags(), "restore", file)
	waypost(t, 0, "polls: 4", moved.StorageFlags(), "backup", "--force", file)

	visitor = moved.Client()
	login := visitor.Post(t, "/api/v1/auth/login", fmt.Sprintf(`{"email": "owner@example.com", "password": %q}`, stack.Password)).Expect(t, http.StatusOK)
	now := time.Now().UTC()
	span := "/stats?" + url.Values{"from": {now.AddDate(0, 0, -2).Format(time.DateOnly)}, "to": {now.AddDate(0, 0, 1).Format(time.DateOnly)}}.Encode()
	for _, path := range []string{
		"/api/v1/links", "/api/v1/links?q=spr&tag=news", plain.API() + span, "/api/v1" + span, "/api/v1/polls", byAddress + "/results", byInvite + "/results",
	} {
		want := strings.ReplaceAll(owner.Get(t, path).Expect(t, http.StatusOK).Body, old.URL, moved.URL)
		for _, token := range []string{stack.Decode[secrets](t, login).Token, key} {
			if got := visitor.As(token).Get(t, path).Body; got != want {
				t.Errorf("%s:\n got %s\nwant %s", path, got, want)
			}
		}
	}

	if got, want := visitor.As(stack.Decode[secrets](t, login).Token).Get(t, "/api/v1/audit").Body, owner.Get(t, "/api/v1/audit").Body; got != want || !strings.Contains(got, "link.created") {
		t.Errorf("the audit log:\n got %s\nwant %s", got, want)
	}
	visitor.As(stack.Decode[secrets](t, login).Token).Post(t, hook.API+"/test", "").Expect(t, http.StatusOK)
	if taken := hook.Taken(); len(taken) != 1 {
		t.Errorf("the restored webhook delivered %v", taken)
	}
	for code, status := range map[string]int{"": http.StatusUnauthorized, recoveryCode: http.StatusOK} {
		visitor.Post(t, "/api/v1/auth/login", fmt.Sprintf(`{"email": "guarded@example.com", "password": %q, "code": %q}`, stack.Password, code)).Expect(t, status)
	}
	roomGoesOn(visitor.As(stack.Decode[secrets](t, login).Token), visitor)
	stack.Must(t, visitor.Get(t, plain.Path()).Leads(plain.URL))
	visitor.Get(t, limited.Path()).Expect(t, http.StatusFound)
	visitor.Get(t, limited.Path()).Expect(t, http.StatusGone)
	visitor.Post(t, byAddress+"/vote", ballot).Expect(t, http.StatusConflict)
	if again := visitor.Post(t, byInvite+"/vote", invited[0]); again.Status != http.StatusConflict && again.Status != http.StatusForbidden {
		t.Errorf("a spent invite got %+v", again)
	}
	visitor.Post(t, byInvite+"/vote", invited[1]).Expect(t, http.StatusOK)
}

func TestMistakesAreRefusedBeforeAnythingIsWritten(t *testing.T) {
	source, dir := stack.Start(t, stack.Options{}).StorageFlags(), t.TempDir()
	file, absent := filepath.Join(dir, "backup"), []string{"--data-dir", filepath.Join(dir, "absent")}
	waypost(t, 1, "no installation", absent, "backup", file)
	waypost(t, 0, "Wrote", source, "backup", file)
	waypost(t, 1, "--force", source, "backup", file)
	waypost(t, 0, "is whole", absent, "restore", "--check", file)
	stack.Must(t, os.Truncate(file, 60))
	waypost(t, 1, "cut off", absent, "restore", file)
	if left, err := os.ReadDir(dir); err != nil || len(left) != 1 {
		t.Errorf("the folder holds %v, %v", left, err)
	}
}
