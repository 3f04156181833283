# Converts documents in $PROJECT.
# yaml-language-server: $schema=../config.schema.json
servers:
  - command: pandoc
    cwd: "{{PROJECT}}"
    timeout: 2m

tests:
  - name: converts Markdown
    arguments: {to: latex, stdin: "*word*"}
    assertions: [{type: cli_stdout_contains, value: '\emph{word}'}]
  - name: includes nothing from outside
    arguments: {args: [/etc/shells]}
    assertions: [{type: cli_denied}]
