package faults

import (
	"net/http"
	"testing"

	"waypost/deploy/local"
	"waypost/deploy/local/enginetest"
	"waypost/e2e/stack"
)

// layout is a kind of installation.
type layout string

const (
	ownEngines            layout = "engines"
	twoEdges              layout = "planes"
	redisSentinel         layout = "Sentinel"
	mongoReplicaSet       layout = "replica set"
	edgeOnSmallDisk       layout = "edge on a small disk"
	standaloneOnSmallDisk layout = "standalone on a small disk"
	standalone            layout = "standalone"
)

func layouts() []layout {
	return []layout{twoEdges, ownEngines, redisSentinel, mongoReplicaSet, edgeOnSmallDisk, standaloneOnSmallDisk, standalone}
}

// part is a set of the things that can break. Of the edges it means the last.
type part int

const (
	mongo part = 1 << iota
	redis
	clickHouse
	control
	edge

	engines = mongo | redis | clickHouse
)

// rig is an installation with the means to break it.
type rig struct {
	*stack.Stack
	// engines holds those that are this rig's alone, and replicas the one that can fail over.
	engines  map[part]*local.Engine
	replicas *local.Topology
	wires    []*wire
	// disk is the small file system that holds the data folder.
	disk string
	// owner has an API key, which unlike a login does not live in Redis.
	owner stack.Client
}

func newRig(t *testing.T, l layout) *rig {
	r := &rig{}
	o := stack.Options{
		Setup: stack.Cluster, Edges: 2,
		EdgeFlags: []string{"--spool-size", "2MiB", "--cache-size", "1MiB", "--drain-delay", "2s"},
	}
	switch l {
	case ownEngines:
		r.engines = map[part]*local.Engine{
			mongo: enginetest.Start(t, local.StartMongo), redis: enginetest.Start(t, local.StartRedis), clickHouse: enginetest.Start(t, local.StartClickHouse),
		}
		o.MongoURL, o.RedisURL, o.ClickHouseURL = r.engines[mongo].URL, r.engines[redis].URL, r.engines[clickHouse].URL
	case redisSentinel:
		r.replicas = enginetest.Start(t, local.StartRedisSentinel)
		o.RedisURL = r.replicas.URL
	case mongoReplicaSet:
		r.replicas = enginetest.Start(t, local.StartMongoReplicaSet)
		o.MongoURL = r.replicas.URL
	case standalone, standaloneOnSmallDisk:
		o.Setup = stack.Standalone
	}
	if l == edgeOnSmallDisk || l == standaloneOnSmallDisk {
		r.disk = mountSmallDisk(t)
		o.Edges, o.EdgeFlags = 1, append(o.EdgeFlags, "--data-dir", r.disk)
	}
	r.Stack = stack.Start(t, o)
	if o.Setup == stack.Cluster && r.replicas == nil {
		r.layWires(t)
	}

	type apiKey struct {
		Key string `json:"key"`
	}
	login := r.SignUp(t, "owner@example.com")
	made := login.Post(t, "/api/v1/keys", `{"name": "faults", "scopes": ["read", "write"]}`).Expect(t, http.StatusCreated)
	r.owner = login.As(stack.Decode[apiKey](t, made).Key)
	return r
}

// abandon ends an installation that a failed trial may have left broken.
func (r *rig) abandon(t *testing.T) {
	stack.Must(t, r.Kill())
	for _, e := range r.engines {
		stack.Must(t, e.Kill())
	}
}

// server returns the Waypost process that p names, or nil for an engine.
func (r *rig) server(p part) *stack.Server {
	return map[part]*stack.Server{control: r.Control, edge: r.Edges[len(r.Edges)-1]}[p]
}

// drops is how many clicks each edge process has reported as lost, by its id.
type drops map[int]int

func (r *rig) dropped(t *testing.T) drops {
	d := drops{}
	for _, e := range r.Edges {
		d[e.PID()] = int(metric(t, e, "waypost_clicks_dropped_total"))
	}
	return d
}

func (d drops) since(before drops) (clicks int) {
	for process, count := range d {
		clicks += count - before[process]
	}
	return clicks
}
