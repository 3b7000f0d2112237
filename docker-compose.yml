# Run `deploy/secrets` once, then `docker compose up -d`. See docs/containers.md.
name: keytrack

x-keytrack: &keytrack
  image: keytrack
  pull_policy: never # `migrate` builds it. Several builds of one name would collide.
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  environment: &settings
    KEYTRACK_HOST: 0.0.0.0
    KEYTRACK_PROBE_PORT: "9000"
    KEYTRACK_PUBLIC_URL: ${KEYTRACK_PUBLIC_URL:-http://127.0.0.1:8000}
    KEYTRACK_DATABASE_URL: postgresql://keytrack:${POSTGRES_PASSWORD:?run deploy/secrets}@postgres:5432/keytrack
    KEYTRACK_BROKER_URL: amqp://keytrack:${RABBITMQ_PASSWORD:?run deploy/secrets}@rabbitmq:5672/
    KEYTRACK_S3_BUCKET: keytrack
    KEYTRACK_S3_ENDPOINT: http://seaweedfs:8333
    KEYTRACK_PRIVATE_NETWORKS: ${KEYTRACK_PRIVATE_NETWORKS:-}
    AWS_ACCESS_KEY_ID: keytrack
    AWS_SECRET_ACCESS_KEY: ${S3_SECRET:?run deploy/secrets}
    AWS_DEFAULT_REGION: us-east-1
  depends_on:
    migrate: { condition: service_completed_successfully }
    rabbitmq: { condition: service_healthy }
  healthcheck:
    test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:9000/readyz')"]
    interval: 15s
    timeout: 10s
    start_period: 120s

services:
  migrate:
    <<: *keytrack
    build: .
    command: [migrate]
    restart: "no"
    healthcheck: { disable: true }
    depends_on:
      postgres: { condition: service_healthy }
      seaweedfs: { condition: service_healthy }

  api:
    <<: *keytrack
    command: [run, api]
    ports: ["127.0.0.1:${API_PORTS:-8000}:8000"]
    environment:
      <<: *settings
      # Rate limits go by the address that the proxy reports. Only a proxy or this host can connect.
      FORWARDED_ALLOW_IPS: "*"

  tracker:
    <<: *keytrack
    command: [run, tracker]

  # Runs and learns detectors. Scale it apart from the trackers that editors wait for.
  models:
    <<: *keytrack
    profiles: [models]
    image: keytrack-models
    build: { context: ., args: { EXTRA: models } }
    command: [run, tracker]
    environment:
      <<: *settings
      KEYTRACK_MODELS: only
      HF_TOKEN: ${HF_TOKEN:-}

  turk:
    <<: *keytrack
    command: [run, turk]
    env_file: [{ path: deploy/markets.env, required: false }]

  stitcher:
    <<: *keytrack
    command: [run, stitcher]

  postgres:
    image: postgres:18
    restart: unless-stopped
    command: [postgres, -c, max_connections=300]
    environment:
      POSTGRES_USER: keytrack
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run deploy/secrets}
    volumes: ["postgres:/var/lib/postgresql"]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, keytrack]
      interval: 5s
      start_period: 60s

  rabbitmq:
    image: rabbitmq:4.3-management
    restart: unless-stopped
    hostname: rabbitmq # Its data are filed under its host name.
    environment:
      RABBITMQ_DEFAULT_USER: keytrack
      RABBITMQ_DEFAULT_PASS: ${RABBITMQ_PASSWORD:?run deploy/secrets}
    volumes: ["rabbitmq:/var/lib/rabbitmq"]
    healthcheck:
      test: [CMD, bash, -c, "exec 3<>/dev/tcp/127.0.0.1/5672"]
      interval: 5s
      start_period: 120s

  seaweedfs:
    image: chrislusf/seaweedfs:4.18
    restart: unless-stopped
    # Only the S3 port checks keys, so all the others stay on loopback.
    command:
      - server
      - -s3
      - -ip=127.0.0.1
      - -s3.ip.bind=0.0.0.0
      - -s3.port.iceberg=0
      - -master.volumePreallocate=false
      - -volume.preStopSeconds=1
    environment:
      AWS_ACCESS_KEY_ID: keytrack
      AWS_SECRET_ACCESS_KEY: ${S3_SECRET:?run deploy/secrets}
    volumes: ["media:/data"]
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8333/healthz"]
      interval: 5s
      start_period: 60s

  https:
    profiles: [https]
    image: caddy:2
    restart: unless-stopped
    ports: ["80:80", "443:443"]
    # With a slash at its end, Caddy would serve that one path and nothing else.
    command: [sh, -c, 'SITE="$${KEYTRACK_PUBLIC_URL%/}" exec caddy run --config /etc/caddy/Caddyfile']
    environment:
      KEYTRACK_PUBLIC_URL: ${KEYTRACK_PUBLIC_URL:-https://localhost}
    volumes: ["./deploy/Caddyfile:/etc/caddy/Caddyfile:ro", "certificates:/data"]
    depends_on: [api]

volumes:
  postgres:
  rabbitmq:
  media:
  certificates:
