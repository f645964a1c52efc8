package local

import "context"

// Kind is one of the three engines.
type Kind struct {
	Name     string
	Variable string // the environment variable that names a running one for the tests
	Setting  string // the environment variable that gives it to Waypost
	Start    func(context.Context, Options) (*Engine, error)
}

// Mongo is the catalog's engine.
func Mongo() Kind { return Kind{"mongodb", "WAYPOST_TEST_MONGO_URL", "WAYPOST_MONGO_URL", StartMongo} }

// Redis is the live store's engine.
func Redis() Kind { return Kind{"redis", "WAYPOST_TEST_REDIS_URL", "WAYPOST_REDIS_URL", StartRedis} }

// ClickHouse is the analytics store's engine.
func ClickHouse() Kind {
	return Kind{"clickhouse", "WAYPOST_TEST_CLICKHOUSE_URL", "WAYPOST_CLICKHOUSE_URL", StartClickHouse}
}

// LeftOutVariable names the environment variable that names a file, in which tests note what they had to skip.
const LeftOutVariable = "WAYPOST_TEST_LEFT_OUT"
