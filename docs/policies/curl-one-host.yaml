# Calls one API, such as API_HOST=api.example.com:443 and API_URL=https://api.example.com. It can read no file of yours.
# yaml-language-server: $schema=../config.schema.json
servers:
  - command: curl --silent --show-error
    cwd: / # which grants nothing, where the server's own directory would be readable
    sandbox: "net:{{API_HOST}}"
    timeout: 30s

tests:
  - name: reaches the API
    arguments: {args: ["{{API_URL}}"]}
  - name: reaches no other host
    arguments: {args: ["https://other.invalid/"]}
    assertions: [{type: cli_denied}]
