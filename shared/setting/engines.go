package setting

import (
	"fmt"
	"strings"
)

// Engines is where the three stores of a cluster are.
type Engines struct {
	MongoURL      string `placeholder:"URL" help:"MongoDB, for the catalog: mongodb://host/database."`
	RedisURL      string `placeholder:"URL" help:"Redis, for votes, logins, limits and the link cache: redis://host:6379."`
	ClickHouseURL string `name:"clickhouse-url" placeholder:"URL" help:"ClickHouse, for clicks: clickhouse://host:9000/database."`
	CacheURL      string `placeholder:"URL" help:"A separate Redis for the link cache, which may evict and need not sync."`
}

// Given reports whether any engine is named.
func (e Engines) Given() bool { return e != Engines{} }

// Check refuses an incomplete set of engines.
func (e Engines) Check() error {
	var missing []string
	for _, engine := range [][2]string{{"--mongo-url", e.MongoURL}, {"--redis-url", e.RedisURL}, {"--clickhouse-url", e.ClickHouseURL}} {
		if engine[1] == "" {
			missing = append(missing, engine[0])
		}
	}
	if len(missing) > 0 {
		return fmt.Errorf("%s: missing; a cluster needs MongoDB, Redis and ClickHouse", strings.Join(missing, ", "))
	}
	return nil
}
