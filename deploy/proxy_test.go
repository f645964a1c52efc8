package deploy_test

import (
	"context"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"waypost/deploy/local/enginetest"
	"waypost/deploy/local/tool"
)

func TestCaddyAcceptsItsExample(t *testing.T) {
	cmd := exec.Command(enginetest.Require(t, tool.Caddy()), "validate", "--config", "proxy/Caddyfile")
	cmd.Env = []string{"HOME=" + t.TempDir()}
	enginetest.Output(t, cmd)
}

func TestNginxPassesOnWhatWaypostNeeds(t *testing.T) {
	destination := "https://example.com/" + strings.Repeat("a", 8000)
	backend := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		size, _ := io.Copy(io.Discard, r.Body)
		w.Header().Set("Location", destination)
		fmt.Fprintln(w, r.Host, r.RequestURI, r.Header.Get("X-Forwarded-For"), len(r.Header.Get("Cookie")), size)
	}))
	defer backend.Close()
	addr, client := startNginx(t, backend.Listener.Addr().String())

	const path = "/a%2Fb//stra%C3%9Fe?x=%20+"
	request, err := http.NewRequest(http.MethodPost, "https://"+addr+path, strings.NewReader(strings.Repeat("x", 2_000_000)))
	enginetest.Check(t, err)
	request.Host = "go.example.com:8443"
	request.Header = http.Header{"X-Forwarded-For": {"192.0.2.1"}, "Cookie": {strings.Repeat("c", 30_000)}}
	response, err := client.Do(request)
	enginetest.Check(t, err)
	defer response.Body.Close()
	seen, err := io.ReadAll(response.Body)
	enginetest.Check(t, err)

	if want := request.Host + " " + path + " 127.0.0.1 30000 2000000\n"; string(seen) != want {
		t.Errorf("behind nginx the request was %q, want %q", seen, want)
	}
	if response.Header.Get("Location") != destination {
		t.Error("a long destination did not come through")
	}
}

// startNginx runs the example in front of upstream, on loopback ports and with a test certificate.
func startNginx(t *testing.T, upstream string) (addr string, client *http.Client) {
	nginx, dir := enginetest.Require(t, tool.Nginx()), t.TempDir()
	addr, client = enginetest.FreeAddr(t), writeCertificate(t, dir)
	site := adapted(t, "proxy/nginx.conf", "127.0.0.1:8080", upstream, "/etc/letsencrypt/live/go.example.com", dir,
		"listen 80", "listen "+enginetest.FreeAddr(t), "listen [::]:80", "listen "+enginetest.FreeAddr(t),
		"listen 443", "listen "+addr, "listen [::]:443", "listen "+enginetest.FreeAddr(t))
	config := "daemon off; master_process off; pid nginx.pid; events {} http { access_log off; include " + site + ";"
	for _, kind := range []string{"client_body", "proxy", "fastcgi", "uwsgi", "scgi"} {
		config += kind + "_temp_path " + kind + ";"
	}
	enginetest.Check(t, os.WriteFile(filepath.Join(dir, "main.conf"), []byte(config+"}"), 0o600))

	args := []string{"-p", dir, "-c", "main.conf", "-e", "stderr"}
	enginetest.Output(t, exec.Command(nginx, append([]string{"-t"}, args...)...))
	enginetest.Check(t, enginetest.Serve(t, nginx, args...).Await(t.Context(), func(context.Context) error {
		response, err := client.Head("https://" + addr)
		if err != nil {
			return err
		}
		return response.Body.Close()
	}))
	return addr, client
}

// writeCertificate stores httptest's certificate for loopback in dir, and returns a client that trusts it.
func writeCertificate(t *testing.T, dir string) *http.Client {
	source := httptest.NewTLSServer(nil)
	defer source.Close()
	key, err := x509.MarshalPKCS8PrivateKey(source.TLS.Certificates[0].PrivateKey)
	enginetest.Check(t, err)
	for name, block := range map[string]*pem.Block{
		"fullchain.pem": {Type: "CERTIFICATE", Bytes: source.Certificate().Raw},
		"privkey.pem":   {Type: "PRIVATE KEY", Bytes: key},
	} {
		enginetest.Check(t, os.WriteFile(filepath.Join(dir, name), pem.EncodeToMemory(block), 0o600))
	}
	return source.Client()
}
