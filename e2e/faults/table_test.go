package faults

// fault is one way of breaking an installation, and what may be noticed of it. Whatever
// it does not name must go on being served, and no click or vote may be lost.
type fault struct {
	name  string
	on    layout
	short bool
	// inject breaks something, and returns how to mend it.
	inject injection
	// stops are the requests that must be seen to get 503, and strains those that may.
	stops, strains kinds
	// dropsClicks says that clicks must be lost, and exactly as many as the edges report.
	dropsClicks bool
	// unnoticed says that not one request may fail.
	unnoticed bool
}

type injection func(*trial) (mend func())

// What needs each part.
const (
	needRedis      = votes | results | edits
	needMongo      = coldLinks | unknownKeys | edits | statistics
	needClickHouse = statistics
	needControl    = edits | statistics
	// An edge without engines refuses these, while its neighbour serves them.
	needEngines = coldLinks | unknownKeys | votes | results
)

func faults() []fault {
	return []fault{
		{name: "Redis is killed", on: ownEngines, inject: kill(redis), stops: needRedis},
		{name: "Redis freezes", on: ownEngines, short: true, inject: freeze(redis), stops: needRedis},
		{name: "Redis is slow", on: ownEngines, inject: slow(to(redis)), strains: needRedis},
		{name: "Redis is cut off", on: ownEngines, inject: cut(to(redis)), stops: needRedis},
		{name: "Redis is wiped", on: ownEngines, short: true, inject: wipeRedis},
		{name: "MongoDB is killed", on: ownEngines, inject: kill(mongo), stops: needMongo},
		{name: "MongoDB freezes", on: ownEngines, short: true, inject: freeze(mongo), stops: needMongo},
		{name: "MongoDB is slow", on: ownEngines, inject: slow(to(mongo)), strains: needMongo},
		{name: "MongoDB is cut off", on: ownEngines, inject: cut(to(mongo)), stops: needMongo},
		{name: "ClickHouse is killed", on: ownEngines, inject: kill(clickHouse), stops: needClickHouse},
		{name: "ClickHouse freezes", on: ownEngines, short: true, inject: freeze(clickHouse), stops: needClickHouse},
		{name: "ClickHouse is slow", on: ownEngines, inject: slow(to(clickHouse)), strains: needClickHouse},
		{name: "ClickHouse is cut off", on: ownEngines, inject: cut(to(clickHouse)), stops: needClickHouse},

		{name: "control is killed", on: twoEdges, inject: kill(control), stops: needControl},
		{name: "control freezes", on: twoEdges, inject: freeze(control), stops: needControl},
		{name: "control is slow", on: twoEdges, inject: slow(to(control))},
		{name: "control is cut off", on: twoEdges, inject: cut(to(control)), stops: needControl},
		{name: "control dies in an edit whose write arrives", on: twoEdges, short: true, inject: dieInEdit(true), stops: needControl},
		{name: "control dies in an edit whose write is lost", on: twoEdges, inject: dieInEdit(false), stops: needControl},
		{name: "control starts without ClickHouse", on: twoEdges, short: true, inject: startWithout(control, clickHouse), stops: needClickHouse, strains: edits},
		{name: "control starts without Redis", on: twoEdges, inject: startWithout(control, redis), stops: edits, strains: statistics},

		{name: "an edge is killed", on: twoEdges, inject: kill(edge)},
		{name: "an edge freezes", on: twoEdges, inject: freeze(edge)},
		{name: "an edge has a slow network", on: twoEdges, inject: slow(from(edge, engines)), strains: needEngines},
		{name: "an edge is cut off", on: twoEdges, inject: cut(from(edge, engines|control)), stops: needEngines | needControl},
		{name: "an edge misses the notices of edits", on: twoEdges, inject: missNotices, stops: votes | results},
		{name: "an edge starts while the engines are away", on: twoEdges, short: true, inject: startWithout(edge, engines), stops: needEngines | hotLinks | editedLink},
		{name: "edges restart one by one", on: twoEdges, short: true, inject: restartEdges, unnoticed: true},
		{name: "the spool fills", on: twoEdges, short: true, inject: fillSpool, stops: needClickHouse, dropsClicks: true},
		{name: "a segment is damaged", on: twoEdges, short: true, inject: damageSegment, dropsClicks: true},

		{name: "the Redis primary fails over", on: redisSentinel, short: true, inject: failOverRedis, strains: needRedis},
		{name: "the MongoDB primary fails over", on: mongoReplicaSet, inject: failOver, strains: needMongo},

		{name: "the disk fills", on: edgeOnSmallDisk, inject: fillDisk, stops: needClickHouse, dropsClicks: true},
		{name: "the disk fills", on: standaloneOnSmallDisk, short: true, inject: fillDisk, stops: votes | edits, dropsClicks: true},
		{name: "no file can be written", on: standalone, inject: forbidWrites, stops: votes | edits, dropsClicks: true},

		{name: "10,000 connections idle", on: standalone, short: true, inject: idleConnections},
		{name: "clients are slow", on: standalone, inject: slowClients},
		{name: "unknown keys flood in", on: twoEdges, short: true, inject: floodUnknownKeys},
	}
}
