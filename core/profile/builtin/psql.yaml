description: PostgreSQL's client, without your passwords
programs: [psql, pg_dump, pg_restore, pg_isready]
pass: [PGHOST, PGPORT, PGUSER, PGDATABASE, PGSSLMODE, PSQLRC]
reads:
  - /etc/postgresql-common/user_clusters
  - ~/.postgresql/root.crt
settings:
  - ${PSQLRC:-~/.psqlrc}
  - ~/.pg_service.conf
when_screened:
  PSQLRC: $COPIES${PSQLRC:-~/.psqlrc}
  PGSERVICEFILE: $COPIES$HOME/.pg_service.conf
