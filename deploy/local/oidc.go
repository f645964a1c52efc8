package local

import (
	"context"
	_ "embed"
	"os"
	"path/filepath"

	"waypost/deploy/local/tool"
)

// The provider's one client. The secret has characters that must be encoded on the way.
const (
	OIDCClientID     = "waypost"
	OIDCClientSecret = "a secret: 100% +/~"
)

//go:embed oidc.mjs
var oidcScript []byte

// StartOIDC starts an OpenID provider, whose issuer is the engine's URL. Its login
// page takes whatever claims are typed. Its one client may come back to short.example or to loopback.
func StartOIDC(ctx context.Context, o Options) (*Engine, error) {
	node, err := tool.Node().Path(ctx)
	if err != nil {
		return nil, err
	}
	library, err := tool.OIDCProvider().Path(ctx)
	if err != nil {
		return nil, err
	}
	e, err := newEngine(o)
	if err != nil {
		return nil, err
	}
	script := filepath.Join(e.Dir, "oidc.mjs")
	if err := os.WriteFile(script, oidcScript, 0o600); err != nil {
		return nil, err
	}
	// To a browser, localhost is another site than a server at 127.0.0.1, as a real provider is.
	e.URL = "http://localhost:" + e.portText()
	e.argv = []string{node, script, library, e.URL, OIDCClientID, OIDCClientSecret}
	e.ready = func(ctx context.Context) error { return Answers(ctx, "http://"+e.Addr+"/jwks") }
	return e.started(ctx)
}
