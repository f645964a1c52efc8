package rig

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"waypost/bench/internal/load"
	"waypost/deploy/local"
	"waypost/deploy/local/tool"
	"waypost/e2e/stack"
)

// Baseline is a server that Waypost is compared with.
type Baseline struct {
	*local.Process
	// TLSURL is empty unless it has a certificate.
	URL, TLSURL string
}

// StartFloor builds and starts the server that sends every request to one location.
func StartFloor(ctx context.Context, dir string, cores Cores, location string) (*Baseline, error) {
	program := filepath.Join(dir, "floor")
	if output, err := exec.CommandContext(ctx, "go", "build", "-o", program, "waypost/bench/floor").CombinedOutput(); err != nil {
		return nil, fmt.Errorf("building the floor: %w\n%s", err, output)
	}
	address, err := freeAddress()
	if err != nil {
		return nil, err
	}
	return startBaseline(ctx, cores, address, "/", program, address, location)
}

// One process serves, so that its CPU time is all of nginx's. Its log is how nginx would count clicks.
const nginxConfig = `daemon off;
master_process off;
pid nginx.pid;
events { worker_connections 1024; }
http {
  client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
  access_log access.log combined buffer=256k flush=1s;
  keepalive_requests 1000000000;
  server_tokens off;
  map_hash_max_size %d;
  map_hash_bucket_size 256;
  map $uri $destination {
%s  }
  server {
    listen %s;
    %s
    if ($destination = "") { return 404; }
    add_header Cache-Control "private, no-store";
    return 302 $destination;
  }
}
`

// The cipher is the one that Go chooses.
const nginxTLS = `listen %s ssl; ssl_certificate %[2]q; ssl_certificate_key %[2]q;
    ssl_protocols TLSv1.3; ssl_conf_command Ciphersuites TLS_AES_128_GCM_SHA256;`

// StartNginx starts nginx with a map of the first count links and a buffered access log.
// Unless pemFile is empty, it also serves TLS with the certificate and key in that file.
func StartNginx(ctx context.Context, dir string, cores Cores, links load.Links, count int, pemFile string) (*Baseline, error) {
	program, err := tool.Nginx().Path(ctx)
	if err != nil {
		return nil, err
	}
	address, err := freeAddress()
	if err != nil {
		return nil, err
	}
	var tlsLines, tlsURL string
	if pemFile != "" {
		tlsAddress, err := freeAddress()
		if err != nil {
			return nil, err
		}
		tlsLines, tlsURL = fmt.Sprintf(nginxTLS, tlsAddress, pemFile), "https://"+tlsAddress
	}
	var entries strings.Builder
	for i := range count {
		fmt.Fprintf(&entries, "    %s %q;\n", links.Path(i), links.URL(i))
	}
	config := filepath.Join(dir, "nginx.conf")
	if err := os.WriteFile(config, fmt.Appendf(nil, nginxConfig, max(2*count, 2048), &entries, address, tlsLines), 0o600); err != nil {
		return nil, err
	}
	nginx, err := startBaseline(ctx, cores, address, links.Path(0), program, "-p", dir, "-c", config, "-e", "stderr")
	if err == nil {
		nginx.TLSURL = tlsURL
	}
	return nginx, err
}

func freeAddress() (string, error) {
	port, err := local.FreePort()
	return fmt.Sprintf("127.0.0.1:%d", port), err
}

// startBaseline runs a command on the server's core, and waits until it redirects the path.
func startBaseline(ctx context.Context, cores Cores, address, path string, command ...string) (*Baseline, error) {
	cmd := exec.Command("taskset", append([]string{"--cpu-list", cores.Server}, command...)...)
	cmd.Stderr = os.Stderr
	process, err := local.StartProcess(cmd)
	if err != nil {
		return nil, err
	}
	b := &Baseline{Process: process, URL: "http://" + address}
	if err := b.Await(ctx, func(ctx context.Context) error {
		answer, err := stack.Client{Base: b.URL}.Try(ctx, http.MethodGet, path, "")
		return errors.Join(err, answer.Is(http.StatusFound))
	}); err != nil {
		return nil, errors.Join(fmt.Errorf("starting %s: %w", command[0], err), b.Kill())
	}
	return b, nil
}
