package compat

import (
	"context"
	"fmt"
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"waypost/deploy/local/enginetest"
	"waypost/deploy/local/tool"
	"waypost/e2e/stack"
)

const domain = "brand.example"

func TestOldScriptsWork(t *testing.T) {
	options := stack.Options{
		Flags:     []string{"--compat", "shlink,yourls", "--root-url", "https://example.com/home", "--log-level", "debug"},
		EdgeFlags: []string{"--access-log"},
	}
	stack.Each(t, options, func(t *testing.T, s *stack.Stack) {
		admin := s.Admin(t)
		admin.Post(t, "/api/v1/domains", `{"host": "`+domain+`"}`).Expect(t, http.StatusCreated)
		key := stack.Decode[struct{ Key string }](t, admin.Post(t, "/api/v1/keys", `{"name": "script", "scopes": ["write"]}`).Expect(t, http.StatusCreated)).Key

		t.Run("Shlink's SDK runs every call that it has", func(t *testing.T) {
			node, sdk := enginetest.Require(t, tool.Node()), filepath.Dir(enginetest.Require(t, tool.ShlinkSDK()))
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			if output, err := exec.CommandContext(ctx, node, "testdata/sdk.mjs", sdk, s.URL, key, domain).CombinedOutput(); err != nil {
				t.Fatalf("%v\n%s", err, output)
			}
		})
		t.Run("the old server's name can be a custom domain", func(t *testing.T) {
			old := s.Client().With("Host", domain)
			short := old.Get(t, "/yourls-api.php?action=shorturl&format=simple&keyword=old&url=https://example.com/old&signature="+key).Expect(t, http.StatusOK).Body
			if !strings.HasPrefix(short, "http://"+domain) {
				t.Errorf("the short URL is %s", short)
			}
			stack.Must(t, old.Get(t, "/old").Leads("https://example.com/old"))
			old.With("X-Api-Key", key).Do(t, http.MethodDelete, "/rest/v3/short-urls/old", "").Expect(t, http.StatusNoContent)
		})
		t.Run("a key in a query reaches no log", func(t *testing.T) { testKeyIsNotLogged(t, s, key) })
	})
}

// testKeyIsNotLogged ends by killing control.
func testKeyIsNotLogged(t *testing.T, s *stack.Stack, key string) {
	shorten := "/rest/v3/short-urls/shorten?longUrl=https://example.com/&apiKey=" + key
	for path, status := range map[string]int{
		shorten:                          http.StatusOK,
		shorten + "x":                    http.StatusUnauthorized,
		"/rest/v3/nothing?apiKey=" + key: http.StatusNotFound,
		"/rest/v4/short-urls/shorten?apiKey=" + key:           http.StatusNotFound,
		"/yourls-api.php?url=%ff&signature=" + key:            http.StatusBadRequest,
		"/yourls-api.php?timestamp=1&signature=" + key:        http.StatusForbidden,
		"/yourls-api.php?action=" + key + "&signature=" + key: http.StatusBadRequest,
	} {
		s.Client().Get(t, path).Expect(t, status)
	}
	s.Client().Get(t, "/yourls-api.php?action=version&signature="+key).Expect(t, http.StatusOK)
	stack.Eventually(t, func() error {
		for _, route := range []string{"GET /rest/v3/short-urls/shorten", "/yourls-api.php?action=version"} {
			if !strings.Contains(s.Control.Output(), route) {
				return fmt.Errorf("control has not logged %s", route)
			}
		}
		return nil
	})
	if s.Setup == stack.Cluster {
		stack.Must(t, s.Control.Kill())
		s.Client().Get(t, shorten).Expect(t, http.StatusServiceUnavailable)
	}
	for _, server := range append(s.Edges, s.Control) {
		if strings.Contains(server.Output(), strings.TrimPrefix(key, "wpk_")) {
			t.Errorf("the key is in the log of %s", server.Name)
		}
	}
}
