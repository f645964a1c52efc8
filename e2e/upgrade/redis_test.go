package upgrade

import (
	"net/url"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"waypost/e2e/stack"
)

// redisKey is a key without its prefix, and the command that makes it again. The output of DUMP would tie the
// fixture to one version of Redis.
type redisKey struct {
	Name      quoted   `json:"key"`
	Command   string   `json:"command"`
	Arguments []quoted `json:"arguments"`
	// TTL is what the key had left. It starts again at each load, as if no time had passed.
	TTL time.Duration `json:"ttl,omitempty"`
}

// quoted is a string that may hold any bytes, which a JSON string cannot.
type quoted string

func (q quoted) MarshalText() ([]byte, error) { return strconv.AppendQuote(nil, string(q)), nil }

func (q *quoted) UnmarshalText(text []byte) error {
	plain, err := strconv.Unquote(string(text))
	*q = quoted(plain)
	return err
}

func openRedis(t *testing.T, address string) (client *redis.Client, prefix string) {
	parsed, err := url.Parse(address)
	stack.Must(t, err)
	query := parsed.Query()
	prefix = query.Get("key_prefix")
	query.Del("key_prefix")
	parsed.RawQuery = query.Encode()
	settings, err := redis.ParseURL(parsed.String())
	stack.Must(t, err)
	settings.Protocol = 2 // whose replies are flat lists of strings
	client = redis.NewClient(settings)
	t.Cleanup(func() { stack.Must(t, client.Close()) })
	return client, prefix
}

func dumpRedis(t *testing.T, address, file string) {
	client, prefix := openRedis(t, address)
	// One script reads each key, so that none expires between two commands.
	const read = `
local kind, ttl, key = redis.call('TYPE', KEYS[1]).ok, redis.call('PTTL', KEYS[1]), KEYS[1]
local function reply(command, values) return {command, tostring(math.max(ttl, 0)), unpack(values)} end
if kind == 'none' then return {} end
if kind == 'string' then return reply('SET', {redis.call('GET', key)}) end
if kind == 'hash' then return reply('HSET', redis.call('HGETALL', key)) end
if kind == 'set' then return reply('SADD', redis.call('SMEMBERS', key)) end
if kind ~= 'zset' then return redis.error_reply('no way to dump a ' .. kind) end
local list = redis.call('ZRANGE', key, 0, -1, 'WITHSCORES')
for i = 1, #list, 2 do list[i], list[i + 1] = list[i + 1], list[i] end
return reply('ZADD', list)`
	names, err := client.Keys(t.Context(), prefix+"*").Result()
	stack.Must(t, err)
	var keys []redisKey
	for _, name := range names {
		reply, err := client.Eval(t.Context(), read, []string{name}).StringSlice()
		stack.Must(t, err)
		if len(reply) == 0 {
			continue
		}
		key := redisKey{Name: quoted(strings.TrimPrefix(name, prefix)), Command: reply[0]}
		key.TTL, err = time.ParseDuration(reply[1] + "ms")
		stack.Must(t, err)
		for _, argument := range reply[2:] {
			key.Arguments = append(key.Arguments, quoted(argument))
		}
		keys = append(keys, key)
	}
	writeLines(t, file, keys)
}

func loadRedis(t *testing.T, address, file string) {
	client, prefix := openRedis(t, address)
	commands := client.Pipeline()
	for _, key := range readLines[redisKey](t, file) {
		name := prefix + string(key.Name)
		command := []any{key.Command, name}
		for _, argument := range key.Arguments {
			command = append(command, string(argument))
		}
		commands.Do(t.Context(), command...)
		if key.TTL > 0 {
			commands.PExpire(t.Context(), name, key.TTL)
		}
	}
	_, err := commands.Exec(t.Context())
	stack.Must(t, err)
}
