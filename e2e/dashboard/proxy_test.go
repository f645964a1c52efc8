package dashboard

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/security"

	"waypost/e2e/browser"
	"waypost/e2e/stack"
)

// startBehindTLS starts a stack behind a proxy that ends TLS, and returns the proxy's port.
// Chromium finds every name below localhost on this machine.
func startBehindTLS(t *testing.T, setup stack.Setup) (s *stack.Stack, port int) {
	t.Helper()
	proxy := httptest.NewUnstartedServer(nil)
	t.Cleanup(proxy.Close)
	port = proxy.Listener.Addr().(*net.TCPAddr).Port
	options := behindProxy()
	options.Setup, options.Flags = setup, append(options.Flags, fmt.Sprintf("--base-url=https://short.localhost:%d", port))
	s = stack.Start(t, options)
	edge, err := url.Parse(s.URL)
	stack.Must(t, err)
	proxy.EnableHTTP2 = true
	proxy.Config.Handler = &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(edge)
		r.SetXForwarded()
		r.Out.Host = r.In.Host
	}}
	proxy.StartTLS()
	return s, port
}

func TestACustomDomainWorksBehindATLSProxy(t *testing.T) {
	t.Parallel()
	chromium := browser.Start(t)
	shop := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprint(w, "<!doctype html><h1>The shop</h1>")
	}))
	t.Cleanup(shop.Close)
	for _, setup := range []stack.Setup{stack.Standalone, stack.Cluster} {
		t.Run(string(setup), func(t *testing.T) {
			s, port := startBehindTLS(t, setup)
			base, brand := fmt.Sprintf("https://short.localhost:%d", port), fmt.Sprintf("https://brand.localhost:%d", port)
			owner, visitor := newPerson(t, chromium, s, browser.Profile{}), newPerson(t, chromium, s, browser.Profile{UserAgent: firefox})
			for _, p := range []person{owner, visitor} {
				p.Do(browser.Command(security.SetIgnoreCertificateErrors, security.SetIgnoreCertificateErrorsParams{Ignore: true}))
			}
			reaches := func(address, want string) {
				t.Helper()
				stack.Eventually(t, func() error {
					if visitor.Visit(address); visitor.URL() != want {
						return fmt.Errorf("%s led to %s, want %s", address, visitor.URL(), want)
					}
					return nil
				})
			}

			owner.Visit(base + setupLink(s))
			owner.submit("#credentials", "email", "admin@example.com", "password", stack.Password)
			owner.submit("#shorten", "url", shop.URL+"/other", "alias", "menu")
			owner.Visit(base + "/app/admin/domains")
			owner.submit("#add-domain", "host", "brand.localhost")
			owner.section("domains")
			owner.submit("main form", "root_url", shop.URL+"/home")
			reaches(brand+"/", shop.URL+"/home")

			owner.section("links")
			owner.press(`a[href$="/links/new"]`)
			owner.submit("#link-form", "url", shop.URL+"/menu", "alias", "menu", "domain", "brand.localhost", "password", "open sesame")
			owner.section("links")
			owner.Expect("#links", strings.TrimPrefix(brand, "https://")+"/menu")
			reaches(base+"/menu", shop.URL+"/other")
			visitor.Visit(brand + "/menu")
			visitor.submit("main form", "password", "open sesame")
			if visitor.URL() != shop.URL+"/menu" {
				t.Errorf("the password led to %s", visitor.URL())
			}

			visitor.Visit(brand + "/menu+")
			visitor.submit(`form[action$="/report"]`, "reason", "The prices are wrong.")
			owner.section("admin")
			owner.Expect("#reports", "brand.localhost")

			owner.Visit(base + "/app/admin/domains")
			owner.confirm("/remove")
			reaches(brand+"/", brand+"/")
			visitor.got(http.StatusNotFound, visitor.Visit(brand+"/menu"))
			owner.section("links")
			owner.Expect("#links .badge", "Cut off")
		})
	}
}
