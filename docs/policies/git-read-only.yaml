# Reads the history of the repository at $PROJECT. The sandbox keeps it read-only; the call policy keeps the list short.
# yaml-language-server: $schema=../config.schema.json
servers:
  - command: git
    sandbox: "ro:{{PROJECT}}"
    allow: [status, log, show, diff, blame, grep, branch]

tests:
  - name: shows the log
    tool: git_log
    arguments: {args: [--oneline, "-1"]}
    assertions: [{type: cli_stdout_regex, pattern: "^[0-9a-f]+ "}]
  - name: does not commit
    arguments: {args: [commit, --allow-empty, -m, x]}
    assertions: [{type: cli_denied}]
  - name: takes no settings from a call
    arguments: {args: [-c, core.fsmonitor=true, status]}
    assertions: [{type: cli_denied}]
  - name: writes nothing, even through an allowed subcommand
    tool: git_log
    arguments: {args: [--output=./log.txt]}
    assertions: [{type: cli_denied}]
