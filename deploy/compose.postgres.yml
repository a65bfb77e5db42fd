# One server for webhooks and several workers, which share only the database and
# the App. Settings come from the environment, or a file named .env beside this one.
name: colony

x-shared: &shared
  COLONY_DATABASE_URL: postgres://colony:${POSTGRES_PASSWORD:?use the output of openssl rand -hex 32}@database/colony?sslmode=disable
  COLONY_GITHUB_APP_ID: ${COLONY_GITHUB_APP_ID:?}
  COLONY_GITHUB_PRIVATE_KEY: ${COLONY_GITHUB_PRIVATE_KEY:?}
  COLONY_GITHUB_WEBHOOK_SECRET: ${COLONY_GITHUB_WEBHOOK_SECRET:?}

# Each container keeps its mirrors and caches in the image's own unnamed volume.
x-colony: &colony
  extends: {file: compose.base.yml, service: colony}
  env_file: [{path: .env, required: false}]
  depends_on:
    database: {condition: service_healthy}

services:
  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: colony
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, which is closed while the image sets a new database up.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=colony]
      interval: 5s
      retries: 24

  webhooks:
    <<: *colony
    ports: ["127.0.0.1:8080:8080"]
    environment:
      <<: *shared
      COLONY_ROLE: webhooks

  workers:
    <<: *colony
    deploy: {replicas: 2}
    environment:
      <<: *shared
      COLONY_ROLE: workers
      ANTHROPIC_API_KEY:
      OPENAI_API_KEY:

volumes:
  database:
