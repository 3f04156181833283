description: Helm, with your repositories and without their logins
includes: [kubectl]
pass: [HELM_REPOSITORY_CONFIG]
reads:
  - $XDG_DATA_HOME/helm/plugins
settings:
  - ${HELM_REPOSITORY_CONFIG:-$XDG_CONFIG_HOME/helm/repositories.yaml}
  - $XDG_CONFIG_HOME/helm/registry/config.json
when_screened:
  HELM_REPOSITORY_CONFIG: $COPIES${HELM_REPOSITORY_CONFIG:-$XDG_CONFIG_HOME/helm/repositories.yaml}
  HELM_REGISTRY_CONFIG: $COPIES$XDG_CONFIG_HOME/helm/registry/config.json
stores:
  - ~/.cache/helm/repository
env:
  HELM_REPOSITORY_CACHE: ~/.cache/helm/repository
when_fetching:
  HELM_REPOSITORY_CACHE: $CACHE/helm/repository
everyday: [list, status, install, upgrade, uninstall, rollback, history, template, lint, get values, show values, search repo]
read_only: [list, status, history, get, show, search, lint, version]
scope_flags: [--namespace]
