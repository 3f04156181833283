# Works on the databases in $PROJECT. Dot commands such as .shell are confined with the rest.
# yaml-language-server: $schema=../config.schema.json
servers:
  - command: sqlite3
    cwd: "{{PROJECT}}"
    max_memory: 2GB
    max_file_size: 10GB

tests:
  - name: runs a query
    arguments: {args: [":memory:", select 6 * 7]}
    assertions: [{type: cli_stdout_contains, value: "42"}]
  - name: makes no database outside
    arguments: {args: [../outside.db, create table t(n)]}
    assertions: [{type: cli_denied}]
