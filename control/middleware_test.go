package control

import (
	"bytes"
	"context"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"waypost/control/internal/caller"
	"waypost/e2e/stack"
	"waypost/shared/ops"
)

// through passes one request through the middleware to a handler of "/secret/{token}", and returns the answer and the log.
func through(t *testing.T, remote, forwardedFor string, handler http.HandlerFunc) (*httptest.ResponseRecorder, string) {
	t.Helper()
	var log bytes.Buffer
	mux := http.NewServeMux()
	mux.Handle("GET /secret/{token}", handler)
	refuse := func(w http.ResponseWriter, r *http.Request, err error) {
		shown := caller.Fault(r, err)
		http.Error(w, shown.Message, shown.Code.Status())
	}
	r := httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/secret/hunter2?ticket=hunter2", nil)
	r.RemoteAddr, r.Header = remote, http.Header{"X-Forwarded-For": {forwardedFor}, "Authorization": {"Bearer hunter2"}}
	w := httptest.NewRecorder()
	newMiddleware(ops.Env{Log: slog.New(slog.NewTextHandler(&log, nil)), Metrics: prometheus.NewRegistry()}, refuse, mux).ServeHTTP(w, r)
	return w, log.String()
}

func TestTheLogHasTheRouteAndTheClientButNoToken(t *testing.T) {
	for remote, wanted := range map[string][]string{
		"127.0.0.1:4000":   {`route="GET /secret/{token}" status=200`, "client=192.0.2.7"},
		"203.0.113.9:4000": {"--trusted-proxies", "client=203.0.113.9"},
	} {
		_, log := through(t, remote, "198.51.100.1, 192.0.2.7", func(http.ResponseWriter, *http.Request) {})
		for _, want := range wanted {
			if !strings.Contains(log, want) || strings.Contains(log, "hunter2") {
				t.Errorf("from %s the log is %q, want %q and no token", remote, log, want)
			}
		}
	}
}

func TestAPanicIsLoggedAndNotShown(t *testing.T) {
	w, log := through(t, "127.0.0.1:4000", "", func(http.ResponseWriter, *http.Request) { panic("the cause") })
	if w.Code != http.StatusInternalServerError || strings.Contains(w.Body.String(), "the cause") || !strings.Contains(log, "the cause") {
		t.Errorf("status %d, body %q, log %q", w.Code, w.Body, log)
	}
}

func TestAClientThatLeftIsNoServerError(t *testing.T) {
	var log bytes.Buffer
	ctx, leave := context.WithCancel(t.Context())
	defer leave()
	cancelled := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		leave()
		w.WriteHeader(caller.Fault(r, r.Context().Err()).Code.Status())
	})
	env := ops.Env{Log: slog.New(slog.NewTextHandler(&log, nil)), Metrics: prometheus.NewRegistry()}
	newMiddleware(env, nil, cancelled).ServeHTTP(httptest.NewRecorder(), httptest.NewRequestWithContext(ctx, http.MethodGet, "/", nil))
	if !strings.Contains(log.String(), "status=499") || strings.Contains(log.String(), "ERROR") {
		t.Errorf("the log is %q, want status 499 and no error", log.String())
	}
}

func TestAStopFinishesTheRequestsUnderWay(t *testing.T) {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	stack.Must(t, err)
	env := ops.Env{Listener: &watchedListener{listener, make(chan struct{})}, Log: slog.New(slog.DiscardHandler), Ready: func() {}}
	env.ShutdownTimeout = time.Minute
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	stopped := make(chan error, 1)
	go func() {
		stopped <- serve(ctx, env, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			stop()
			<-env.Listener.(*watchedListener).closed
			_, _ = io.WriteString(w, "finished")
		}))
	}()
	if body := (stack.Client{Base: "http://" + listener.Addr().String()}).Get(t, "/").Body; body != "finished" {
		t.Errorf("the answer is %q", body)
	}
	stack.Must(t, <-stopped)
}

type watchedListener struct {
	net.Listener
	closed chan struct{}
}

func (l *watchedListener) Close() error {
	close(l.closed)
	return l.Listener.Close()
}
