# A server for a team: PostgreSQL with pgvector and TLS. docs/teams.md says how to set it up.
name: carryon

services:
  postgres:
    image: pgvector/pgvector:pg18
    restart: unless-stopped
    environment:
      POSTGRES_DB: carryon
      POSTGRES_PASSWORD_FILE: /run/secrets/admin_password
    # PostgreSQL takes a key only if it is private to its own user, which a mounted file need not be.
    entrypoint:
      - bash
      - -c
      - install -o postgres -m 600 /run/secrets/tls_key /tmp/server.key && exec docker-entrypoint.sh "$$@"
      - entrypoint
    command:
      - postgres
      - --ssl=on
      - --ssl_cert_file=/run/secrets/tls_certificate
      - --ssl_key_file=/tmp/server.key
      - --hba_file=/etc/postgresql/pg_hba.conf
      - --max_connections=200
      - --shared_buffers=512MB
    ports:
      - "5432:5432"
    shm_size: 256mb
    volumes:
      - data:/var/lib/postgresql
    configs:
      - source: logins
        target: /etc/postgresql/pg_hba.conf
    secrets: [admin_password, tls_certificate, tls_key]
    healthcheck:
      test: [CMD, pg_isready, --username=postgres, --dbname=carryon]
      interval: 10s

configs:
  logins:
    content: |
      local   all all     trust
      hostssl all all all scram-sha-256

secrets:
  admin_password:
    file: ./secrets/admin_password
  tls_certificate:
    file: ./secrets/server.crt
  tls_key:
    file: ./secrets/server.key

volumes:
  data:
