# Settings come from the environment or from .env; docs/operations.md lists them.
name: reviewpulse

x-settings: &settings
  REVIEWPULSE_KAFKA: kafka:19092
  REVIEWPULSE_REDIS: redis://redis:6379/0
  REVIEWPULSE_TOPIC:
  REVIEWPULSE_KAFKA_PATIENCE:
  REVIEWPULSE_STALL_SECONDS:
  REVIEWPULSE_LOG_LEVEL:
  REVIEWPULSE_MODELS:
  REVIEWPULSE_SENSITIVITY:

x-reviewpulse: &reviewpulse
  build: {context: ., dockerfile: infra/Dockerfile, target: serve}
  init: true
  restart: unless-stopped
  environment: *settings
  volumes: ["models:/models:ro"]
  logging: &logging {driver: local}
  depends_on:
    kafka: {condition: service_healthy}
    redis: {condition: service_healthy}

services:
  kafka:
    image: apache/kafka:4.1.1
    restart: unless-stopped
    logging: *logging
    ports: ["127.0.0.1:${KAFKA_HOST_PORT:-9092}:9092"]
    volumes: ["kafka:/var/lib/kafka/data"]
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: CONTAINERS://:19092,HOST://:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: CONTAINERS://kafka:19092,HOST://127.0.0.1:${KAFKA_HOST_PORT:-9092}
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: CONTAINERS:PLAINTEXT,HOST:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: CONTAINERS
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_NUM_PARTITIONS: 6  # the most workers that can share the work
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-broker-api-versions.sh, --bootstrap-server, "localhost:19092"]
      interval: 15s
      timeout: 15s
      start_period: 60s

  redis:
    image: redis:8.2.2
    restart: unless-stopped
    logging: *logging
    command: [redis-server, --appendonly, "yes", --appendfsync, always, --maxmemory-policy, noeviction, --save, ""]
    volumes: ["redis:/data"]
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 5s
      start_period: 5m  # loading a large store

  worker:
    <<: *reviewpulse
    command: [worker]
    stop_grace_period: 30s
    environment:
      <<: *settings
      REVIEWPULSE_METRICS_ADDRESS: 0.0.0.0  # inside the Compose network; the port is not published
      REVIEWPULSE_METRICS_PORT: 9108
      REVIEWPULSE_SLACK_WEBHOOK:
      REVIEWPULSE_WEBHOOK:
      REVIEWPULSE_ALERT_SIMULATIONS:
      REVIEWPULSE_DASHBOARD_URL:
      REVIEWPULSE_DASHBOARD_ADDRESS:
      REVIEWPULSE_DASHBOARD_PORT:
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:9108/health', timeout=5)"]
      interval: 10s
      start_period: 30s

  dashboard:
    <<: *reviewpulse
    command: [dashboard, --listen, 0.0.0.0]
    ports:
      - ${REVIEWPULSE_DASHBOARD_ADDRESS:-127.0.0.1}:${REVIEWPULSE_DASHBOARD_PORT:-8501}:${REVIEWPULSE_DASHBOARD_PORT:-8501}
    environment:
      <<: *settings
      REVIEWPULSE_DASHBOARD_ADDRESS: ${REVIEWPULSE_DASHBOARD_ADDRESS:-127.0.0.1}
      REVIEWPULSE_DASHBOARD_PORT: ${REVIEWPULSE_DASHBOARD_PORT:-8501}
      REVIEWPULSE_DASHBOARD_PASSWORD:
      REVIEWPULSE_DASHBOARD_URL:
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import urllib.request as u; u.urlopen('http://127.0.0.1:${REVIEWPULSE_DASHBOARD_PORT:-8501}/_stcore/health', timeout=5)
      interval: 10s
      start_period: 30s

  # docker compose run --rm -v "$PWD/reviews.csv:/data/reviews.csv:ro" replay reviews.csv [FLAGS]
  replay:
    <<: *reviewpulse
    entrypoint: [reviewpulse, replay]
    command: [--demo]

  # Reads config/watch.toml, and the keys beside it.
  watch:
    <<: *reviewpulse
    profiles: [watch]
    command: [watch, --config, /config/watch.toml]
    volumes: ["./config:/config:ro"]

  # docker compose run --rm -v "$PWD/labelled.csv:/data/labelled.csv:ro" train labelled.csv --model cnn --out /models/mine
  train:
    profiles: [train]
    build: {context: ., dockerfile: infra/Dockerfile, target: train}
    init: true
    entrypoint: [reviewpulse, train]
    environment: *settings
    volumes: ["models:/models"]

volumes:
  kafka:
  redis:
  models:
