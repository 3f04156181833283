# Queries JSON from stdin, or from files in $PROJECT.
# yaml-language-server: $schema=../config.schema.json
servers:
  - command: jq
    sandbox: "ro:{{PROJECT}}"
    timeout: 10s
    max_memory: 1GB

tests:
  - name: filters stdin
    arguments: {args: [.a], stdin: '{"a": 42}'}
    assertions: [{type: cli_stdout_contains, value: "42"}]
  - name: reads nothing outside
    arguments: {args: [-R, ., /etc/shells]}
    assertions: [{type: cli_denied}]
