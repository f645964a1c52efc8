package tool

import (
	"runtime"
	"strings"
)

// All lists every tool that the tests, the linter and the benchmarks use.
func All() []Tool {
	return []Tool{
		Mongod(), Mongos(), Redis(), ClickHouse(), Linter(), AxeCore(), Chromium(), Wrk(), Nginx(),
		Prometheus(), Promtool(), Kustomize(), KubeAPIServer(), Etcd(), Compose(), Caddy(), SystemdAnalyze(), CrawlerList(), BrowserList(),
		Mailpit(), ShlinkSDK(), Node(), OIDCProvider(),
	}
}

// Mongod is the MongoDB server.
func Mongod() Tool { return fromConda("mongod", "mongodb", "mongodb=8.0") }

// Mongos is MongoDB's router for sharded clusters.
func Mongos() Tool { return fromConda("mongos", "mongodb", "mongodb=8.0") }

// Redis is the Redis server, which is also Sentinel.
func Redis() Tool { return fromConda("redis-server", "redis", "redis-server=8") }

// ClickHouse is the clickhouse program or else libchdb.so, ClickHouse's own build of itself as a library.
func ClickHouse() Tool {
	platform := runtime.GOOS + "-" + strings.Replace(runtime.GOARCH, "amd64", "x64", 1)
	if runtime.GOOS == "linux" {
		platform += "-gnu"
	}
	t := fromNPM("clickhouse", "@chdb/lib-"+platform, "26.7.3-stable.1", "libchdb.so")
	t.commands = []string{"clickhouse"}
	return t
}

// Linter is golangci-lint. It ignores PATH, because another version would report other things.
func Linter() Tool {
	t := fromConda("golangci-lint", "golangci-lint", "golangci-lint=2.12")
	t.commands, t.advice = nil, "install micromamba and run `make tools`"
	return t
}

// Mailpit is a mail server for tests.
func Mailpit() Tool { return fromConda("mailpit", "mailpit", "mailpit=1") }

// ShlinkSDK is Shlink's own JavaScript client.
func ShlinkSDK() Tool {
	return fromNPM("shlink-js-sdk", "@shlinkio/shlink-js-sdk", "3.2.1", "package.json")
}

// AxeCore is the script that checks a page's accessibility.
func AxeCore() Tool { return fromNPM("axe-core", "axe-core", "4.14", "axe.min.js") }

// OIDCProvider is a certified OpenID provider, as a library for Node.
func OIDCProvider() Tool { return fromNPM("oidc-provider", "oidc-provider", "9.16.1", "lib/index.js") }

// Node runs JavaScript.
func Node() Tool { return fromSystem("nodejs", "node") }

// CrawlerList is a public list of crawlers' user agents.
func CrawlerList() Tool {
	return fromNPM("crawler-user-agents", "crawler-user-agents", "1.60.0", "crawler-user-agents.json")
}

// BrowserList is a public list of real visitors' user agents.
func BrowserList() Tool {
	return fromNPM("user-agents", "user-agents", "2.1.198", "dist/user-agents.json")
}

// Chromium is the browser. Its headless shell comes first, since it needs about a quarter of the processor time.
func Chromium() Tool {
	return fromSystem("chromium-headless-shell", "chromium-headless-shell", "chromium", "chromium-browser", "google-chrome",
		"/Applications/Google Chrome.app/Contents/MacOS/Google Chrome")
}

// Wrk is the load generator.
func Wrk() Tool { return fromSystem("wrk", "wrk") }

// Nginx is the reverse proxy.
func Nginx() Tool { return fromSystem("nginx-light", "nginx", "/usr/sbin/nginx") }

// Caddy is the reverse proxy that gets its own certificates.
func Caddy() Tool { return fromConda("caddy", "caddy", "caddy=2") }

// SystemdAnalyze checks systemd units.
func SystemdAnalyze() Tool { return fromSystem("systemd", "systemd-analyze") }

// Prometheus is the metrics server.
func Prometheus() Tool { return fromSystem("prometheus", "prometheus") }

// Promtool checks Prometheus's configuration and rules.
func Promtool() Tool { return fromSystem("prometheus", "promtool") }

// Kustomize renders the Kubernetes manifests.
func Kustomize() Tool { return fromConda("kustomize", "kustomize", "kustomize=5") }

// KubeAPIServer is the Kubernetes API server.
func KubeAPIServer() Tool { return fromConda("kube-apiserver", "kubernetes", "kubernetes-server") }

// Etcd is the API server's database.
func Etcd() Tool { return fromConda("etcd", "etcd", "etcd") }

// Compose is Docker Compose, which can check a file without a Docker engine.
func Compose() Tool { return fromConda("docker-compose", "docker-compose", "docker-compose") }

func fromConda(command, folder string, packages ...string) Tool {
	return Tool{
		Name: command, commands: []string{command}, folder: folder, file: "bin/" + command, conda: packages,
		advice: "put it on PATH, or have micromamba, mamba or conda and run `make tools`",
	}
}

func fromNPM(name, pkg, version, file string) Tool {
	return Tool{
		Name: name, folder: name, file: "node_modules/" + pkg + "/" + file, npm: pkg + "@" + version,
		advice: "have npm and run `make tools`",
	}
}

func fromSystem(debianPackage string, commands ...string) Tool {
	return Tool{Name: commands[0], commands: commands, advice: "install it (on Debian: apt install " + debianPackage + ")"}
}
