description: SQLite's shell
settings:
  - ~/.sqliterc
  - $XDG_CONFIG_HOME/sqlite3/sqliterc
