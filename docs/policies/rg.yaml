# Searches $PROJECT, and nothing else.
# yaml-language-server: $schema=../config.schema.json
servers:
  - command: rg
    sandbox: "ro:{{PROJECT}}"
    ok_exit: 1 # no match
    deny_flag: [pre, search-zip, hostname-bin] # they start other programs; the last is new in ripgrep 14

tests:
  - name: searches the project
    arguments: {count: true, args: [e]}
  - name: reads nothing outside
    arguments: {args: [x, ..]}
    assertions: [{type: cli_denied}]
  - name: starts no preprocessor
    arguments: {args: [--pre=sh, x]}
    assertions: [{type: cli_denied}]
  - name: starts no program for the host's name
    arguments: {args: [--hostname-bin=sh, x]}
    assertions: [{type: cli_denied}]
