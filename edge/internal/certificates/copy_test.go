package certificates

import (
	"crypto/tls"
	"errors"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"testing"

	"waypost/shared/certificate"
	"waypost/shared/ops"
	"waypost/shared/setting"
	"waypost/shared/store"
)

func TestANewerCopyIsRefusedAndADamagedOneIgnored(t *testing.T) {
	server := setting.Server{BaseURL: &url.URL{Scheme: "https", Host: "go.example"}, Secret: "a secret that is long enough for a test"}
	env := ops.Env{Server: server, Log: slog.New(slog.DiscardHandler)}
	for text, refused := range map[string]bool{`{"version": 2, "certificates": {}}`: true, `{"version": 1, "cert`: false} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, "certificates.json"), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := NewOrdered(t.Context(), dir, nil, store.Stores{}, env)
		if _, newer := errors.AsType[*store.NewerError](err); newer != refused || (err != nil) != refused {
			t.Errorf("with %s: got %v", text, err)
		}
	}
}

func TestTheCopyHoldsTheUsableCertificatesAndIsPrivate(t *testing.T) {
	path := filepath.Join(t.TempDir(), "certificates.json")
	for _, host := range []string{"old.example", "new.example"} {
		hosts := map[string]entry{
			host:              {stored: certificate.Certificate{Host: host}, pair: &tls.Certificate{}},
			"ordered.example": {stored: certificate.Certificate{Host: "ordered.example"}},
		}
		if err := writeCopy(path, hosts); err != nil {
			t.Fatal(err)
		}
		if got, err := readCopy(path); err != nil || len(got) != 1 || got[0].Host != host {
			t.Errorf("got %+v, %v; want only %s", got, err, host)
		}
	}
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("got %v, %v; want a file that only its owner reads", info, err)
	}
}
