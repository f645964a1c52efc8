package k8s_test

import (
	"bytes"
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"waypost/deploy/local/enginetest"
	"waypost/deploy/local/tool"
)

// apiServer is a real kube-apiserver on etcd. With no controller and no node, it judges objects and runs nothing.
type apiServer struct {
	url, token, dir string
}

func startAPIServer(t *testing.T) apiServer {
	program, etcd := enginetest.Require(t, tool.KubeAPIServer()), enginetest.Require(t, tool.Etcd())
	clients, peers, addr := "http://"+enginetest.FreeAddr(t), "http://"+enginetest.FreeAddr(t), enginetest.FreeAddr(t)
	s := apiServer{url: "https://" + addr, token: rand.Text(), dir: t.TempDir()}
	enginetest.Serve(t, etcd, "--data-dir", filepath.Join(s.dir, "etcd"), "--listen-client-urls", clients,
		"--advertise-client-urls", clients, "--listen-peer-urls", peers)

	tokens, key := filepath.Join(s.dir, "tokens.csv"), filepath.Join(s.dir, "accounts.key")
	enginetest.Check(t, os.WriteFile(tokens, []byte(s.token+",test,test,system:masters\n"), 0o600))
	enginetest.Check(t, writeSigningKey(key))
	host, port, _ := strings.Cut(addr, ":")
	server := enginetest.Serve(t, program, "--etcd-servers", clients, "--cert-dir", s.dir, "--token-auth-file", tokens,
		"--bind-address", host, "--advertise-address", host, "--secure-port", port, "--endpoint-reconciler-type", "none",
		"--service-cluster-ip-range", "10.96.0.0/24", "--service-account-issuer", s.url,
		"--service-account-key-file", key, "--service-account-signing-key-file", key)
	enginetest.Check(t, server.Await(t.Context(), func(ctx context.Context) error {
		return s.send(ctx, http.MethodGet, "/readyz", nil)
	}))
	return s
}

func writeSigningKey(path string) error {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return err
	}
	encoded, err := x509.MarshalECPrivateKey(key)
	if err != nil {
		return err
	}
	return os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: encoded}), 0o600)
}

// apply is `kubectl apply --server-side --validate=strict --warnings-as-errors`.
func (s apiServer) apply(ctx context.Context, m manifest) error {
	path := "/apis/" + m.APIVersion
	if m.APIVersion == "v1" {
		path = "/api/v1"
	}
	if m.Metadata.Namespace != "" {
		path += "/namespaces/" + m.Metadata.Namespace
	}
	plural := strings.Replace(strings.ToLower(m.Kind)+"s", "policys", "policies", 1)
	path += "/" + plural + "/" + m.Metadata.Name + "?fieldManager=test&fieldValidation=Strict"
	return s.send(ctx, http.MethodPatch, path, m.text)
}

func (s apiServer) send(ctx context.Context, method, path string, body []byte) error {
	certificate, err := os.ReadFile(filepath.Join(s.dir, "apiserver.crt"))
	if err != nil {
		return err
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(certificate)
	transport := &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, DisableKeepAlives: true}

	request, err := http.NewRequestWithContext(ctx, method, s.url+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header = http.Header{"Authorization": {"Bearer " + s.token}, "Content-Type": {"application/apply-patch+yaml"}}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if warning := response.Header.Get("Warning"); warning != "" {
		return errors.New(warning)
	}
	if response.StatusCode >= 300 {
		answer, err := io.ReadAll(response.Body)
		return errors.Join(fmt.Errorf("%s: %s", response.Status, answer), err)
	}
	return nil
}
