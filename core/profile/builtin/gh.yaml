description: The GitHub CLI, without your login
includes: [git]
pass: [GH_CONFIG_DIR, GH_HOST, GH_REPO]
env:
  GH_NO_UPDATE_NOTIFIER: 1
  GH_PROMPT_DISABLED: 1
settings:
  - ${GH_CONFIG_DIR:-$XDG_CONFIG_HOME/gh}/config.yml
  - ${GH_CONFIG_DIR:-$XDG_CONFIG_HOME/gh}/hosts.yml
when_screened:
  GH_CONFIG_DIR: $COPIES${GH_CONFIG_DIR:-$XDG_CONFIG_HOME/gh}
everyday:
  - pr list --repo --state --author --limit --json
  - pr view --repo --comments --json
  - pr diff
  - pr checks
  - pr create --title --body --base --draft
  - pr comment --body
  - issue list --repo --state --label --limit --json
  - issue view --comments --json
  - issue create --title --body
  - issue comment --body
  - run list
  - run view --log-failed
  - repo view
  - api --method --field --jq --paginate
read_only: [pr list, pr view, pr diff, pr checks, pr status, issue list, issue view, issue status, run list, run view, repo list, repo view, release list, release view, search, status]
