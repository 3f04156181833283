# Searches $PROJECT, and nothing else.
# yaml-language-server: $schema=../config.schema.json
servers:
  - command: rg
    sandbox: "ro:{{PROJECT}}"
    ok_exit: 1 # no match
    deny_flag: [pre, search-zip] # they start other programs

tests:
  - name: searches the project
    arguments: {count: true, args: [e]}
  - name: reads nothing outside
    arguments: {args: [x, ..]}
    assertions: [{type: cli_denied}]
  - name: starts no preprocessor
    arguments: {args: [--pre=sh, x]}
    assertions: [{type: cli_denied}]
