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
everyday: [pr list, pr view, pr diff, pr checks, pr create, pr comment, issue list, issue view, issue create, issue comment, run list, run view, repo view, api]
read_only: [pr list, pr view, pr diff, pr checks, pr status, issue list, issue view, issue status, run list, run view, repo list, repo view, release list, release view, search, status]
