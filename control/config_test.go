package control

import (
	"net/url"
	"strings"
	"testing"

	"github.com/alecthomas/kong"

	"waypost/shared/setting"
)

func parseConfig(t *testing.T, args ...string) (cfg Config) {
	t.Helper()
	if _, err := kong.Must(&cfg).Parse(args); err != nil {
		t.Fatal(err)
	}
	return cfg
}

func TestABadSettingIsRefusedByName(t *testing.T) {
	for _, arg := range []string{
		"--anonymous=links", "--signup=closed", "--link-ttl=-1h", "--poll-ttl=0", "--poll-max-options=1", "--click-retention=30m", "--session-idle=0",
		"--audit-retention=1h", "--schemes=tel,javascript", "--smtp-url=mail.example.com",
	} {
		flag, _, _ := strings.Cut(arg, "=")
		if err := parseConfig(t, arg).Check(); err == nil || !strings.HasPrefix(err.Error(), flag+":") {
			t.Errorf("%s gives %v", arg, err)
		}
	}
}

func TestSignInSettingsNeedEachOther(t *testing.T) {
	const provider = "--oidc-client-id=waypost --oidc-issuer=https://id.example.com/realm "
	for args, refused := range map[string]string{
		"": "",
		provider + "--password-login=false --oidc-domains=example.com,Example.org": "",
		provider + "--oidc-domains=@example.com":                                   "--oidc-domains",
		provider + "--oidc-domains=*.example.com":                                  "--oidc-domains",
		"--password-login=false":                                                   "--password-login",
		"--no-password-login":                                                      "--password-login",
		"--oidc-admin-group=admins":                                                "--oidc-issuer",
		"--oidc-client-id=waypost --oidc-issuer=http://id.example.com":             "--oidc-issuer",
		"--oidc-issuer=https://id.example.com":                                     "--oidc-client-id",
	} {
		got := ""
		if err := parseConfig(t, strings.Fields(args)...).Check(); err != nil {
			got, _, _ = strings.Cut(err.Error(), ":")
		}
		if got != refused {
			t.Errorf("%q is refused for %q, want %q", args, got, refused)
		}
	}
}

func TestTheDefaultsAreOpenOnlyOnLoopback(t *testing.T) {
	for _, c := range []struct{ listen, host, args, want string }{
		{"127.0.0.1:8080", "localhost:8080", "", "all open"},
		{":8080", "localhost:8080", "", "polls invite"},
		{"127.0.0.1:8080", "go.example.com", "", "polls invite"},
		{":8080", "go.example.com", "--anonymous=all --signup=open", "all open"},
	} {
		got := parseConfig(t, strings.Fields(c.args)...).settings(setting.Server{Listen: c.listen, BaseURL: &url.URL{Host: c.host}})
		if got.Anonymous+" "+got.Signup != c.want {
			t.Errorf("%+v gives %s %s", c, got.Anonymous, got.Signup)
		}
	}
}
