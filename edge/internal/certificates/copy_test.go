package certificates

import (
	"errors"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"testing"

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
