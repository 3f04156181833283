description: Terraform and OpenTofu, without your tokens
programs: [terraform, tofu]
includes: [git]
sandbox: [listen]
pass: [TF_CLI_CONFIG_FILE, TF_WORKSPACE]
env:
  CHECKPOINT_DISABLE: 1
  TF_INPUT: 0
  # With this set, the file of tokens in ~/.terraform.d is not looked for. Pass one by --env TF_TOKEN_host.
  TF_CLI_CONFIG_FILE: ${FOUND:-/dev/null}
reads:
  - ~/.terraform.d/plugins
  - ~/.terraform.d/plugin-cache
settings:
  - ${TF_CLI_CONFIG_FILE:-~/.terraformrc}
when_screened:
  TF_CLI_CONFIG_FILE: $COPIES$SCREENED
everyday: [init, validate, plan, apply, fmt, show, output, state list, state show]
read_only: [validate, show, output, graph, version, state list, state show]
scope_flags: [-chdir]
