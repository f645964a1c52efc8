#!/usr/bin/env bash
# A replica set with passwords needs a key for its members. This one has a single member, so any key will do.
set -euo pipefail
head -c 48 /dev/urandom | base64 | install -m 400 -o mongodb /dev/stdin /etc/mongodb.key
exec docker-entrypoint.sh mongod --replSet waypost --keyFile /etc/mongodb.key --bind_ip_all
