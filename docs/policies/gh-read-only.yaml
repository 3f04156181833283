# Reads pull requests, issues and runs for the clone at $PROJECT, with $GH_TOKEN, which no call holds. GH_API is
# api.github.com, or an enterprise server that GH_HOST names too.
#
# gh_api is held to GET, HEAD and OPTIONS by the proxy, so it has no GraphQL. The subcommands read by POST, which the proxy
# cannot tell from a write: only the list below keeps them to reading, and their tools have no readOnlyHint. For a limit
# that does not rest on gh, use a token that can only read. Logs and assets lie on other hosts; add a get: rule for those.
# yaml-language-server: $schema=../config.schema.json
servers:
  - command: gh
    sandbox: "ro:{{PROJECT}}"
    secret: "GH_TOKEN@{{GH_API}}"
    env: &login {GH_ENTERPRISE_TOKEN: cli2mcp-secret-GH_TOKEN}
    allow: [pr list, pr view, pr diff, pr checks, pr status, issue list, issue view, issue status, run list, run view,
      workflow list, workflow view, release list, release view, repo list, repo view, label list, search]
    allow_flag: [repo, "*"]
    deny_flag: [web]

  - name: gh_api
    command: gh api
    sandbox: ["ro:{{PROJECT}}", "get:{{GH_API}}"]
    secret: "GH_TOKEN@{{GH_API}}"
    env: *login

tests:
  - name: lists pull requests
    tool: gh_pr_list
  - name: reads the API
    tool: gh_api
    arguments: {args: [user]}
  - name: holds no token
    tool: gh_api
    arguments: {args: [user, --jq, env.GH_TOKEN]}
    assertions: [{type: cli_stdout_contains, value: cli2mcp-secret-GH_TOKEN}]
  - name: runs no other subcommand
    arguments: {args: [auth, token]}
    assertions: [{type: cli_denied}]
  - name: posts nothing of a call's own
    tool: gh_api
    arguments: {args: [graphql, -f, "query={viewer{login}}"]}
    assertions: [{type: cli_denied}]
