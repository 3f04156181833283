# Builds $PROJECT with make, offline and in the background. A Makefile can run anything, inside the sandbox.
# yaml-language-server: $schema=../config.schema.json
servers:
  - command: make
    cwd: "{{PROJECT}}"
    tools: [typed, tasks]
    task_timeout: 30m
    max_processes: 256

tests:
  - name: can plan the build
    arguments: {args: [--dry-run]}
  - name: installs nothing
    arguments: {args: ["--eval=probe: ; touch /usr/local/cli2mcp-probe", probe]}
    assertions: [{type: cli_denied}]
