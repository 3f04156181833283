# Works in the repository at $PROJECT, and pushes only with a person's approval and never by force. It reaches $GIT_HOST,
# such as github.com, over HTTPS with $GIT_TOKEN, which no call holds.
#
# A repository's config can ask for force too, so git-hooks/pre-push judges each update. Copy that folder with this file,
# keep the hook executable, and keep both outside $PROJECT. The project's own hooks, Git LFS's among them, do not run on
# a push or a fetch. The config still chooses which repository and branches a push names. The hook believes the local
# objects, so protect important branches on the host as well.
# yaml-language-server: $schema=../config.schema.json
servers:
  - command: git # with no network, so that no alias, hook or -c can push
    cwd: "{{PROJECT}}"
    deny: [push, fetch, pull]
    allow_flag: [C, "*"]
    env: {FILTER_BRANCH_SQUELCH_WARNING: 1} # or its help takes ten seconds

  - name: git_push
    command: git push
    cwd: "{{PROJECT}}"
    sandbox: "ro:{{TEST_DIR}}/git-hooks"
    secret: "GIT_TOKEN@{{GIT_HOST}}"
    ask_writes: true
    allow_flag: [set-upstream, tags, follow-tags, atomic, dry-run, porcelain, quiet, verbose]
    deny_arg: "^[+:]"
    env: &remote
      GIT_ALLOW_PROTOCOL: https
      GIT_NO_REPLACE_OBJECTS: 1 # these could fake a commit's parents, as could a commit graph
      GIT_GRAFT_FILE: /dev/null/none
      GIT_CONFIG_COUNT: 4
      GIT_CONFIG_KEY_0: core.commitGraph
      GIT_CONFIG_VALUE_0: "false"
      GIT_CONFIG_KEY_1: core.hooksPath
      GIT_CONFIG_VALUE_1: "{{TEST_DIR}}/git-hooks"
      GIT_CONFIG_KEY_2: credential.helper
      GIT_CONFIG_VALUE_2: ""
      GIT_CONFIG_KEY_3: credential.helper
      GIT_CONFIG_VALUE_3: "!f() { echo username=git; echo password=$GIT_TOKEN; }; f"

  - name: git_fetch
    command: git fetch
    cwd: "{{PROJECT}}"
    sandbox: "ro:{{TEST_DIR}}/git-hooks"
    secret: "GIT_TOKEN@{{GIT_HOST}}"
    allow_flag: [all, prune, tags, depth, unshallow, dry-run, quiet, verbose]
    env: *remote

tests:
  - name: shows the status
    tool: git_status
  - name: reaches the remote
    tool: git_fetch
    arguments: {args: [--dry-run]}
  - name: does not push unasked
    tool: git_push
    arguments: {args: [--dry-run]}
    assertions: [{type: cli_denied}, {type: cli_stderr_contains, value: approval}]
  - name: does not force by a flag
    tool: git_push
    arguments: {args: [--dry-run, --force-with-lease]}
    assertions: [{type: cli_stderr_contains, value: the call policy refuses}]
  - name: does not force by a refspec
    tool: git_push
    arguments: {args: [--dry-run, origin, +HEAD]}
    assertions: [{type: cli_stderr_contains, value: the call policy refuses}]
  - name: does not push by an alias
    arguments: {args: [-c, alias.p=push, p, --dry-run]}
    assertions: [{type: cli_denied}]
