#!/bin/sh
# Writes .env, with a random value for each secret that compose.yaml needs.
set -eu
cd "$(dirname "$0")"
if [ -e .env ]; then
  echo ".env exists and was kept: the engines' volumes know its passwords." >&2
  exit 1
fi
umask 077
for name in WAYPOST_SECRET MONGO_PASSWORD MONGO_EDGE_PASSWORD REDIS_PASSWORD CLICKHOUSE_PASSWORD GRAFANA_PASSWORD; do
  echo "$name=$(od -An -N24 -tx1 /dev/urandom | tr -d ' \n')"
done >.env
echo "WAYPOST_BASE_URL=http://localhost:8080" >>.env
echo "Wrote .env. Set WAYPOST_BASE_URL in it to the public address."
