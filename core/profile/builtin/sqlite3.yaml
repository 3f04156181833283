description: SQLite's shell
settings:
  - ~/.sqliterc
  - $XDG_CONFIG_HOME/sqlite3/sqliterc
everyday:
  - -header -json -csv -readonly -cmd
