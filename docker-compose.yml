# Remq, distributed. Copy .env.example to .env and set the two secrets there, then:
#
#   docker compose up --build --wait
#   docker compose up --wait --scale worker=4
#
# The gateway is at http://127.0.0.1:8002, and Flower at http://127.0.0.1:5555.
name: remq

x-service: &service
  init: true
  restart: unless-stopped
  stop_grace_period: 30s # a worker takes 20 s at most for its parts, then hands them back
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local # rotates, which the default driver doesn't

x-database: &database
  REMQ_DATABASE_URL: ${REMQ_DATABASE_URL:-postgresql://remq:${POSTGRES_PASSWORD:-remq}@postgres:5432/remq}

x-broker: &broker
  REMQ_BROKER_URL: ${REMQ_BROKER_URL:-redis://redis:6379/0}

# Prompts and certificates that the settings name go in ./configs.
x-files: &files
  type: bind
  source: ./configs
  target: /configs
  read_only: true

x-remq: &remq
  <<: *service
  build: .
  working_dir: / # so that a relative path leads to what is mounted, as it does outside
  volumes: [*files]

# The gateway and the workers get all of .env, and the file that REMQ_CONFIG names.
x-engine: &engine
  <<: *remq
  extra_hosts: ["host.docker.internal:host-gateway"] # for a model served on this machine
  env_file: [{path: .env, required: false}]
  volumes:
    - *files
    - type: bind
      source: ${REMQ_CONFIG:-configs/default.yaml}
      target: /${REMQ_CONFIG:-configs/default.yaml}
      read_only: true
      bind: {create_host_path: true} # the name of a shipped profile is no file here

x-settings: &settings
  <<: [*database, *broker]
  REMQ_INDEX__BACKEND: ${REMQ_INDEX__BACKEND:-qdrant}
  REMQ_INDEX__URL: ${REMQ_INDEX__URL:-http://qdrant:6333}
  REMQ_HOST: 0.0.0.0
  REMQ_DATA_DIR: /home/remq/.remq
  # Blanked: they are for commands outside, or for another container.
  REMQ_URL: ""
  REMQ_API_KEY: ""
  REMQ_ADMIN_KEY: ""
  REMQ_FLOWER__BASIC_AUTH: ""
  POSTGRES_PASSWORD: ""
  # These can also come from the shell.
  REMQ_CONFIG:
  REMQ_LLM__MODEL:
  REMQ_LLM__BASE_URL:
  REMQ_LLM__API_KEY:
  REMQ_LLM__PROVIDER:
  REMQ_LLM__CONTEXT_TOKENS:
  REMQ_LLM__MAX_OUTPUT_TOKENS:
  REMQ_LLM__TIMEOUT_SECONDS:
  REMQ_LLM__TEMPERATURE:
  REMQ_LLM__EXTRA_BODY:
  REMQ_LLM__REQUESTS_PER_MINUTE:
  REMQ_LLM__TOKENS_PER_MINUTE:
  REMQ_LIMITS__DAILY_TOKENS:

x-after-migration: &after-migration
  migrate: {condition: service_completed_successfully}
  postgres: {condition: service_healthy}
  qdrant: {condition: service_healthy}
  redis: {condition: service_healthy}

x-probe: &probe
  interval: 10s
  timeout: 10s
  retries: 3
  start_period: 60s

services:
  gateway:
    <<: *engine
    command: ["remq", "serve", "--host", "0.0.0.0"]
    environment:
      <<: *settings
      REMQ_PORT: ${REMQ_PORT:-8002}
      REMQ_ADMIN_KEY: ${REMQ_ADMIN_KEY:?set it to a long random text in .env}
    ports: ["127.0.0.1:${REMQ_PORT:-8002}:${REMQ_PORT:-8002}"]
    depends_on: *after-migration
    healthcheck:
      <<: *probe
      test:
        - CMD
        - python
        - -c
        - from urllib.request import urlopen; urlopen("http://127.0.0.1:${REMQ_PORT:-8002}/ready")

  worker:
    <<: *engine
    command: ["remq", "worker"]
    environment: *settings
    depends_on: *after-migration
    deploy:
      replicas: 2
    healthcheck:
      <<: *probe
      test: ["CMD", "remq", "worker", "--check"]
      interval: 30s
      timeout: 20s

  migrate:
    <<: *remq
    command: ["remq", "migrate"]
    environment:
      <<: *database
      REMQ_LOG_LEVEL:
    restart: "no"
    depends_on:
      postgres: {condition: service_healthy}
      qdrant: {condition: service_healthy}

  flower:
    <<: *remq
    command: ["remq", "flower", "--host", "0.0.0.0"]
    environment:
      <<: *broker
      REMQ_LOG_LEVEL:
      REMQ_FLOWER__PORT: ${REMQ_FLOWER__PORT:-5555}
      REMQ_FLOWER__BASIC_AUTH: ${REMQ_FLOWER__BASIC_AUTH:?set it to user:password in .env}
    ports: ["127.0.0.1:${REMQ_FLOWER__PORT:-5555}:${REMQ_FLOWER__PORT:-5555}"]
    depends_on:
      redis: {condition: service_healthy}
    healthcheck:
      <<: *probe
      test:
        - CMD
        - python
        - -c
        - from urllib.request import urlopen; urlopen("http://127.0.0.1:${REMQ_FLOWER__PORT:-5555}/healthcheck")

  postgres:
    <<: *service
    image: postgres:17.10-alpine
    user: postgres
    environment:
      POSTGRES_USER: remq
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-remq}
      POSTGRES_DB: remq
    shm_size: 256mb
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      <<: *probe
      # Over TCP, because the image's first-run setup answers on the socket before it is done.
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "remq"]

  redis:
    <<: *service
    image: redis:8.8.0-alpine
    user: redis
    command: ["redis-server", "--appendonly", "yes"]
    volumes: ["redis:/data"]
    healthcheck:
      <<: *probe
      test: ["CMD-SHELL", "redis-cli ping | grep -q PONG"]

  qdrant:
    <<: *service
    image: qdrant/qdrant:v1.19.1-unprivileged
    user: "1000:1000"
    ulimits:
      nofile: {soft: 65535, hard: 65535} # it needs 10,000 open files, and Docker may give 1,024
    environment:
      QDRANT__TELEMETRY_DISABLED: "true"
    volumes: ["qdrant:/qdrant/storage"]
    healthcheck:
      <<: *probe
      # The image has bash, but neither curl nor wget.
      test:
        - CMD
        - bash
        - -c
        - >-
          exec 3<>/dev/tcp/127.0.0.1/6333
          && printf 'GET /readyz HTTP/1.0\r\n\r\n' >&3
          && head -n 1 <&3 | grep -q ' 200 '

volumes:
  postgres:
  qdrant:
  redis:
