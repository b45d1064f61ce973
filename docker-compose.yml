# `docker compose up` needs no editing. docs/cluster.md explains the services.
name: tiercrawl

x-service: &service
  build: {context: ., target: static}
  init: true
  restart: unless-stopped
  stop_grace_period: 50s  # for the requests in flight
  environment: &environment
    TIERCRAWL_SETTINGS_FILE: /secrets/workers.env
    TIERCRAWL_OUTPUT_ROOT: /output
    TIERCRAWL_HEALTH_FILE: /tmp/alive
    TIERCRAWL_PLUGIN_DIR: /plugins
  env_file:
    - {path: secrets.env, required: false}  # TIERCRAWL_SECRET_NAME=value, for ${secret:NAME}
  volumes:
    - secrets:/secrets:ro
    - output:/output
    - ./configs/plugins:/plugins:ro,z
  depends_on:
    migrations: {condition: service_completed_successfully}
    redis: {condition: service_healthy}
  healthcheck:
    test: ["CMD-SHELL", "find $$TIERCRAWL_HEALTH_FILE -mmin -1 | grep -q ."]
    interval: 15s
    start_period: 30s

services:
  # Generates the passwords on the first start, and writes .tiercrawl.env in this folder.
  init:
    build: {context: ., target: static}
    user: root  # to hand that file to the owner of this folder
    network_mode: none
    restart: "no"
    command:
      - python
      - -m
      - workers
      - init
      - /secrets
      - /project
      - --postgres=postgres:5432
      - --redis=redis:6379
      - --postgres-port=${TIERCRAWL_POSTGRES_PORT:-15432}
      - --redis-port=${TIERCRAWL_REDIS_PORT:-16379}
    volumes:
      - secrets:/secrets
      - .:/project:z

  postgres:
    image: postgres:17
    restart: unless-stopped
    shm_size: 256mb
    command: [postgres, -c, max_connections=300, -c, shared_buffers=256MB, -c, max_wal_size=4GB]
    environment:
      POSTGRES_USER: tiercrawl
      POSTGRES_DB: tiercrawl
      POSTGRES_PASSWORD_FILE: /secrets/postgres
    ports: ["127.0.0.1:${TIERCRAWL_POSTGRES_PORT:-15432}:5432"]
    volumes:
      - secrets:/secrets:ro
      - postgres:/var/lib/postgresql/data
    depends_on:
      init: {condition: service_completed_successfully}
    healthcheck:
      # Over TCP: the server that runs during the first set-up listens on its socket only.
      test: ["CMD", "pg_isready", "-h", "127.0.0.1", "-U", "tiercrawl"]
      interval: 3s
      retries: 20

  redis:
    image: redis:8
    restart: unless-stopped
    command: [redis-server, /secrets/redis.conf]
    ports: ["127.0.0.1:${TIERCRAWL_REDIS_PORT:-16379}:6379"]
    volumes:
      - secrets:/secrets:ro
    depends_on:
      init: {condition: service_completed_successfully}
    healthcheck:
      test: ["CMD-SHELL", "REDISCLI_AUTH=$$(cat /secrets/redis) redis-cli ping | grep -q PONG"]
      interval: 3s
      retries: 20

  migrations:
    <<: *service
    command: [python, -m, workers, migrate]
    restart: "no"
    depends_on:
      postgres: {condition: service_healthy}
    healthcheck: {disable: true}

  beat:
    <<: *service
    command: [python, -m, workers, beat]

  static:
    <<: *service
    command: [python, -m, workers, static]

  browser:
    <<: *service
    build: {context: ., target: browser}
    command: [python, -m, workers, browser]
    shm_size: 1gb

  post:
    <<: *service
    command: [python, -m, workers, post]

  flower:
    <<: *service
    command: [python, -m, workers, flower]
    environment:
      <<: *environment
      TIERCRAWL_FLOWER_ADDRESS: 0.0.0.0  # inside its container
      TIERCRAWL_FLOWER_PORT: "5555"
    ports: ["127.0.0.1:${TIERCRAWL_FLOWER_PORT:-5555}:5555"]
    healthcheck:
      test: ["CMD", "python", "-c", "import urllib.request as u; u.urlopen('http://127.0.0.1:5555/healthcheck')"]
      interval: 15s
      start_period: 30s

volumes:
  secrets:
  postgres:
  output:
