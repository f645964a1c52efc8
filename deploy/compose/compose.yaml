# The cluster set-up on one machine. Run ./new-env.sh once, then: docker compose up --build --detach
name: waypost

x-service: &service
  restart: unless-stopped
  # Docker keeps a container's output without limit by default. This driver rotates it at 100 MB.
  logging: { driver: local }

x-plane: &plane
  <<: *service
  image: waypost
  pull_policy: never
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  # Longer than --shutdown-timeout, so that the edge can ship its spool.
  stop_grace_period: 40s

x-settings: &settings
  WAYPOST_BASE_URL: ${WAYPOST_BASE_URL:-http://localhost:8080}
  WAYPOST_SECRET: ${WAYPOST_SECRET:?run ./new-env.sh}
  WAYPOST_REDIS_URL: redis://:${REDIS_PASSWORD:?run ./new-env.sh}@redis:6379
  WAYPOST_CLICKHOUSE_URL: clickhouse://waypost:${CLICKHOUSE_PASSWORD:?run ./new-env.sh}@clickhouse:9000/waypost

x-checks: &checks
  interval: 10s
  timeout: 10s
  start_period: 2m

services:
  edge:
    <<: *plane
    command: [waypost-edge]
    environment:
      <<: *settings
      WAYPOST_MONGO_URL: mongodb://edge:${MONGO_EDGE_PASSWORD:?run ./new-env.sh}@mongodb/waypost?replicaSet=waypost&authSource=admin
      WAYPOST_CONTROL_URL: http://control:8081
      # A proxy on this machine arrives from the gateway. Remove this if you publish the port beyond loopback.
      WAYPOST_TRUSTED_PROXIES: 172.29.80.1/32
    ports: ["127.0.0.1:8080:8080"]
    volumes: ["spool:/data"]
    healthcheck:
      <<: *checks
      test: [CMD, wget, -qO-, "http://127.0.0.1:9180/readyz"]
    depends_on:
      control: { condition: service_healthy }

  control:
    <<: *plane
    build:
      context: ../..
      dockerfile: deploy/Dockerfile
    command: [waypost-control]
    environment:
      <<: *settings
      WAYPOST_MONGO_URL: mongodb://root:${MONGO_PASSWORD:?run ./new-env.sh}@mongodb/waypost?replicaSet=waypost&authSource=admin
      WAYPOST_LISTEN: ":8081"
      WAYPOST_OPS_LISTEN: ":9181"
      WAYPOST_TRUSTED_PROXIES: 172.29.80.0/24
    healthcheck:
      <<: *checks
      test: [CMD, wget, -qO-, "http://127.0.0.1:9181/readyz"]
    depends_on:
      mongodb: { condition: service_healthy }
      redis: { condition: service_healthy }
      clickhouse: { condition: service_healthy }

  mongodb:
    <<: *service
    image: mongo:8.0
    entrypoint: [bash, /waypost/start.sh]
    environment:
      # Turns off the allocator's per-CPU caches, with which MongoDB 8 refuses to start on Linux 6.19 to 7.0.13.
      GLIBC_TUNABLES: glibc.pthread.rseq=1
      MONGO_INITDB_ROOT_USERNAME: root
      MONGO_INITDB_ROOT_PASSWORD: ${MONGO_PASSWORD}
      MONGO_EDGE_PASSWORD: ${MONGO_EDGE_PASSWORD}
    volumes: ["mongodb:/data/db", "./mongodb:/waypost:ro"]
    healthcheck:
      <<: *checks
      test: [CMD, mongosh, --quiet, "mongodb://mongodb/admin?directConnection=true", /waypost/ready.js]

  redis:
    <<: *service
    image: redis:8
    command: [--requirepass, "${REDIS_PASSWORD}", --appendonly, "yes", --appendfsync, always, --maxmemory-policy, noeviction]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD}
    volumes: ["redis:/data"]
    healthcheck:
      <<: *checks
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]

  clickhouse:
    <<: *service
    image: clickhouse/clickhouse-server:26.7
    environment:
      CLICKHOUSE_USER: waypost
      CLICKHOUSE_PASSWORD: ${CLICKHOUSE_PASSWORD}
    ulimits:
      nofile: 262144
    volumes: ["clickhouse:/var/lib/clickhouse", "./clickhouse/logs.xml:/etc/clickhouse-server/config.d/logs.xml:ro"]
    healthcheck:
      <<: *checks
      test: [CMD, wget, -qO-, "http://clickhouse:8123/ping"]

  prometheus:
    <<: *service
    image: prom/prometheus:v3.5.0
    ports: ["127.0.0.1:9090:9090"]
    volumes: ["prometheus:/prometheus", "../prometheus:/etc/prometheus:ro"]
    healthcheck:
      <<: *checks
      test: [CMD, wget, -qO-, "http://127.0.0.1:9090/-/ready"]

  grafana:
    <<: *service
    image: grafana/grafana:12.1.0
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?run ./new-env.sh}
      GF_ANALYTICS_REPORTING_ENABLED: "false"
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - grafana:/var/lib/grafana
      - ../grafana/provisioning:/etc/grafana/provisioning:ro
      - ../grafana/dashboards:/etc/grafana/dashboards:ro
    healthcheck:
      <<: *checks
      test: [CMD, wget, -qO-, "http://127.0.0.1:3000/api/health"]

# A fixed subnet, so that the planes can be told whose X-Forwarded-For to trust.
networks:
  default:
    ipam:
      config: [{ subnet: 172.29.80.0/24, gateway: 172.29.80.1 }]

volumes:
  spool:
  mongodb:
  redis:
  clickhouse:
  prometheus:
  grafana:
