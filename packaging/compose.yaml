# The scaled-out set-up on one host. See docs/operations.md.
name: workstead

x-settings: &settings
  WORKSTEAD_PUBLIC_URL: ${PUBLIC_URL:-http://localhost}
  WORKSTEAD_SIGN_IN__BEHIND_PROXY: "true"
  WORKSTEAD_DATABASE_URL: postgres://workstead:${DATABASE_PASSWORD:?set it in packaging/.env}@postgres/workstead
  WORKSTEAD_TEMPORAL__ADDRESS: temporal:7233
  WORKSTEAD_BLOBS__URL: s3://workstead
  WORKSTEAD_BLOBS__ENDPOINT: http://s3:8333
  AWS_ACCESS_KEY_ID: workstead
  AWS_SECRET_ACCESS_KEY: ${S3_SECRET:?set it in packaging/.env}
  WORKSTEAD_LOG__FORMAT: json

x-workstead: &workstead
  build: { context: .., dockerfile: packaging/Dockerfile }
  # Providers' keys and any other settings.
  env_file: [{ path: .env, required: false }]
  volumes: [data:/data]
  cap_drop: [ALL]
  restart: unless-stopped
  stop_grace_period: 1m
  depends_on:
    postgres: { condition: service_healthy }
    temporal: { condition: service_healthy }
    s3: { condition: service_healthy }

x-server: &server
  <<: *workstead
  security_opt: [no-new-privileges]
  environment:
    <<: *settings
    # Longer than the proxy takes to notice.
    WORKSTEAD_DRAIN_SECONDS: 5

x-worker: &worker
  <<: *workstead
  command: [worker]
  # The sandbox's full mode makes namespaces and mounts a /proc of its own, which Docker's defaults forbid.
  security_opt: [no-new-privileges, seccomp=unconfined, apparmor=unconfined, systempaths=unconfined]

x-worker-settings: &worker-settings
  <<: *settings
  WORKSTEAD_WORKER__LISTEN: 0.0.0.0:7340

services:
  proxy:
    image: caddy:2
    environment: { PUBLIC_URL: "${PUBLIC_URL:-http://localhost}" }
    ports: ["${BIND:-127.0.0.1}:80:80", "${BIND:-127.0.0.1}:443:443"]
    volumes: [./Caddyfile:/etc/caddy/Caddyfile:ro, certificates:/data]
    restart: unless-stopped

  server-1: *server
  server-2: *server

  worker-1:
    <<: *worker
    environment: { <<: *worker-settings, WORKSTEAD_WORKER__ADDRESS: "http://worker-1:7340" }
  worker-2:
    <<: *worker
    environment: { <<: *worker-settings, WORKSTEAD_WORKER__ADDRESS: "http://worker-2:7340" }
  worker-3:
    <<: *worker
    environment: { <<: *worker-settings, WORKSTEAD_WORKER__ADDRESS: "http://worker-3:7340" }

  postgres:
    image: postgres:17
    command: [-c, max_connections=200]
    environment: { POSTGRES_USER: workstead, POSTGRES_PASSWORD: "${DATABASE_PASSWORD}" }
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck: { test: [CMD, pg_isready, --host=127.0.0.1, --username=workstead], interval: 5s, start_period: 1m }
    restart: unless-stopped

  # Temporal's development server, which its makers do not support in production.
  temporal:
    image: temporalio/temporal:1.7.2
    command: >-
      server start-dev --headless --ip 0.0.0.0 --db-filename /data/temporal.db
      --dynamic-config-value frontend.enableServerVersionCheck=false
      --dynamic-config-value matching.numTaskqueueReadPartitions=1
      --dynamic-config-value matching.numTaskqueueWritePartitions=1
    # A new volume is root's.
    user: "0"
    cap_drop: [ALL]
    volumes: [temporal:/data]
    healthcheck: { test: [CMD, temporal, operator, cluster, health], interval: 5s, start_period: 1m }
    restart: unless-stopped

  # It makes the bucket at the first upload. Only its S3 port asks for keys, so the others stay on loopback.
  s3:
    image: chrislusf/seaweedfs:4.18
    command: >-
      server -ip=127.0.0.1 -master.telemetry=false -master.volumePreallocate=false
      -s3 -s3.ip.bind=0.0.0.0 -s3.port.iceberg=0
    environment: { AWS_ACCESS_KEY_ID: workstead, AWS_SECRET_ACCESS_KEY: "${S3_SECRET}" }
    volumes: [s3:/data]
    healthcheck: { test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8333/healthz"], interval: 5s, start_period: 1m }
    stop_grace_period: 1m
    restart: unless-stopped

volumes:
  certificates:
  data:
  postgres:
  s3:
  temporal:
