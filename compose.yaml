# The server on PostgreSQL. docs/server.md says how to start it.
services:
  moot:
    build: .
    environment:
      MOOT_DATABASE_URL: postgresql://moot@database/moot
      PGPASSWORD: ${POSTGRES_PASSWORD:?set it to a password of your choice}
    ports:
      - 127.0.0.1:8000:8000
    volumes:
      - models:/data
    depends_on:
      database:
        condition: service_healthy
    init: true
    restart: unless-stopped
    stop_grace_period: 35s

  database:
    image: postgres:17
    environment:
      POSTGRES_USER: moot
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it to a password of your choice}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=moot]
      interval: 5s
      retries: 12
    restart: unless-stopped

volumes:
  database:
  models:
