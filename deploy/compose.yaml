# Put POSTGRES_PASSWORD (letters and digits) and TAGLOOM_SITE_URL in deploy/.env.
name: tagloom

x-tagloom: &tagloom
  build: {context: .., dockerfile: deploy/Dockerfile}
  init: true
  restart: unless-stopped
  volumes: [home:/var/lib/tagloom]
  environment:
    TAGLOOM_SITE_URL: ${TAGLOOM_SITE_URL:?}
    TAGLOOM_DATABASE_URL: postgresql://tagloom:${POSTGRES_PASSWORD:?}@postgres/tagloom
    TAGLOOM_BROKER_URL: redis://redis:6379/0
    # The port is published on loopback alone, so whatever reaches it is the host's proxy.
    TAGLOOM_PROXY: "*"
    TAGLOOM_WORKERS: 2
    TAGLOOM_RUNS_AT_ONCE: 3
    TAGLOOM_LOG_FORMAT: json
    TAGLOOM_LOG_LEVEL: info
    TAGLOOM_METRICS_TOKEN: ${TAGLOOM_METRICS_TOKEN:-}
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_healthy}

services:
  web:
    <<: *tagloom
    ports: ["127.0.0.1:8000:8000"]
    stop_grace_period: 30s
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/ready')"]
      start_period: 2m
  worker:
    <<: *tagloom
    command: [worker]
    stop_grace_period: 630s
    # Pages come first when the processors are all busy.
    cpu_shares: 128
    deploy: {replicas: 2}
  beat:
    <<: *tagloom
    command: [beat]
  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: tagloom
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: [database:/var/lib/postgresql/data]
    healthcheck: {test: [CMD, pg_isready, -h, 127.0.0.1, -U, tagloom], interval: 5s}
  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""]
    healthcheck: {test: [CMD, redis-cli, ping], interval: 5s}

volumes:
  home:
  database:
