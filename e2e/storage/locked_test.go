package storage

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"waypost/deploy/local"
	"waypost/deploy/local/enginetest"
	"waypost/deploy/local/tool"
	"waypost/e2e/stack"
)

// enginePassword is what the docs write in place of one.
const enginePassword = "PASSWORD"

func certificate(t *testing.T) (path string) {
	path = filepath.Join(t.TempDir(), "engine.pem")
	_, err := local.WriteCertificate(path)
	stack.Must(t, err)
	return path
}

// documented returns the code block of a language in docs/engines.md.
func documented(t *testing.T, language string) string {
	page, err := os.ReadFile("../../docs/engines.md")
	stack.Must(t, err)
	block := regexp.MustCompile("(?s)```" + language + "\n(.*?)```").FindSubmatch(page)
	if block == nil {
		t.Fatalf("docs/engines.md has no %s block", language)
	}
	return string(block[1])
}

// serve starts a server on a free port, whose number follows the arguments, and returns its address.
func serve(t *testing.T, program tool.Tool, args ...string) (address string) {
	port, err := local.FreePort()
	stack.Must(t, err)
	cmd := exec.Command(enginetest.Require(t, program), append(args, strconv.Itoa(port))...)
	cmd.Dir = t.TempDir()
	process, err := local.StartProcess(cmd)
	stack.Must(t, err)
	t.Cleanup(func() { stack.Must(t, process.Kill()) })
	address = fmt.Sprint("127.0.0.1:", port)
	stack.Must(t, process.Await(t.Context(), func(ctx context.Context) error {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
		if err != nil {
			return err
		}
		return conn.Close()
	}))
	return address
}

// lockedRedis starts a Redis that wants TLS, a client certificate and a password. It returns the URL for a user, and the administrator's client.
func lockedRedis(t *testing.T, cert string) (url func(user string) string, admin *redis.Client) {
	address := serve(t, tool.Redis(), "--bind", "127.0.0.1", "--port", "0", "--save", "", "--requirepass", enginePassword,
		"--tls-cert-file", cert, "--tls-key-file", cert, "--tls-ca-cert-file", cert, "--tls-port")
	pair, err := tls.LoadX509KeyPair(cert, cert)
	stack.Must(t, err)
	trusted := x509.NewCertPool()
	trusted.AddCert(pair.Leaf)
	admin = redis.NewClient(&redis.Options{Addr: address, Password: enginePassword, TLSConfig: &tls.Config{RootCAs: trusted, Certificates: []tls.Certificate{pair}}})
	t.Cleanup(func() { _ = admin.Close() })
	stack.Must(t, admin.ACLSetUser(t.Context(), "edge", strings.Fields(documented(t, "redis"))[3:]...).Err())
	return func(user string) string {
		return fmt.Sprintf("rediss://%s:%s@%s?tls_ca_file=%[4]s&tls_cert_file=%[4]s&tls_key_file=%[4]s", user, enginePassword, address, cert)
	}, admin
}

// lockedMongo starts a MongoDB that wants TLS and a password, and returns the URL for the user control or edge.
// grant runs a command as the administrator.
func lockedMongo(t *testing.T, cert string) (url func(user string) string, grant func(command string)) {
	address := serve(t, tool.Mongod(), "--bind_ip", "127.0.0.1", "--nounixsocket", "--dbpath", ".", "--wiredTigerCacheSizeGB", "0.25", "--auth",
		"--tlsMode", "requireTLS", "--tlsCertificateKeyFile", cert, "--tlsCAFile", cert, "--tlsAllowConnectionsWithoutCertificates", "--port")
	run := func(login, database string, commands ...string) {
		client, err := mongo.Connect(options.Client().ApplyURI("mongodb://" + login + address + "/?tls=true&tlsCAFile=" + cert))
		stack.Must(t, err)
		for _, text := range commands {
			var command bson.D
			stack.Must(t, bson.UnmarshalExtJSON([]byte(text), false, &command))
			stack.Must(t, client.Database(database).RunCommand(t.Context(), command).Err())
		}
		stack.Must(t, client.Disconnect(t.Context()))
	}
	user := func(name, role string) string {
		return fmt.Sprintf(`{"createUser": %q, "pwd": %q, "roles": [%q]}`, name, enginePassword, role)
	}
	run("", "admin", user("root", "root")) // a new server lets its first user be made from loopback
	run("root:"+enginePassword+"@", "waypost", documented(t, "json"), user("edge", "waypostEdge"), user("control", "readWrite"))
	return func(user string) string {
		return fmt.Sprintf("mongodb://%s:%s@%s/waypost?tls=true&tlsCAFile=%s", user, enginePassword, address, cert)
	}, func(command string) { run("root:"+enginePassword+"@", "waypost", command) }
}
