package accounts

import (
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"
	"testing"

	"waypost/e2e/stack"
)

func TestTheAdminCommandsWorkBesideARunningServer(t *testing.T) {
	stack.Each(t, stack.Options{ControlFlags: []string{"--signup", "invite"}}, func(t *testing.T, s *stack.Stack) {
		run := func(args ...string) stack.Result {
			return stack.Run(t, nil, "waypost", slices.Concat([]string{"admin"}, args, s.StorageFlags(), []string{"--base-url", s.URL})...)
		}
		ticket := func(page string, args ...string) string {
			t.Helper()
			result := run(args...)
			if result.ExitCode != 0 || !strings.HasPrefix(result.Stdout, s.URL+page) {
				t.Fatalf("%v: %+v", args, result)
			}
			return path.Base(strings.TrimSpace(result.Stdout))
		}
		type login struct {
			Token string
			User  struct{ Workspace string }
		}
		signUp := func(email, ticket string) login {
			body := fmt.Sprintf(`{"email":%q,"password":"correct horse","ticket":%q}`, email, ticket)
			return stack.Decode[login](t, s.Client().Post(t, "/api/v1/auth/signup", body).Expect(t, http.StatusCreated))
		}

		first := signUp("first@example.org", ticket("/app/invite/", "invite"))
		second := signUp("second@example.org", ticket("/app/invite/", "invite", "--workspace", first.User.Workspace, "--role", "viewer"))
		s.Client().As(second.Token).Get(t, "/api/v1/links?workspace="+first.User.Workspace).Expect(t, http.StatusOK)

		s.Client().As(first.Token).Get(t, "/api/v1/admin/users").Expect(t, http.StatusForbidden)
		run("promote", "first@example.org")
		s.Client().As(first.Token).Get(t, "/api/v1/admin/users").Expect(t, http.StatusOK)
		if users := run("users").Stdout; !strings.Contains(users, first.User.Workspace+"  true") {
			t.Errorf("the users are:\n%s", users)
		}

		reset := ticket("/app/reset/", "reset-password", "second@example.org")
		s.Client().Post(t, "/api/v1/auth/reset", `{"ticket":"`+reset+`","password":"battery staple"}`).Expect(t, http.StatusOK)
		if unknown := run("reset-password", "nobody@example.org"); unknown.ExitCode == 0 || !strings.Contains(unknown.Stderr, "nobody@example.org") {
			t.Errorf("for an unknown address: %+v", unknown)
		}
	})
}
