description: npm, with the packages in its cache and without your login
programs: [npm, npx]
includes: [node, git]
pass: [NPM_CONFIG_USERCONFIG, NPM_CONFIG_CACHE, NPM_CONFIG_REGISTRY, npm_config_registry]
env:
  NPM_CONFIG_CACHE: $CACHE/npm
  NPM_CONFIG_UPDATE_NOTIFIER: false
settings:
  - ${NPM_CONFIG_USERCONFIG:-~/.npmrc}
  - /etc/npmrc
  - /usr/local/etc/npmrc
when_screened:
  NPM_CONFIG_USERCONFIG: $COPIES${NPM_CONFIG_USERCONFIG:-~/.npmrc}
stores:
  - ${NPM_CONFIG_CACHE:-~/.npm}/_cacache
links:
  npm/_cacache: ${NPM_CONFIG_CACHE:-~/.npm}/_cacache
when_fetching:
  NPM_CONFIG_CACHE: $CACHE/npm-fetched
everyday:
  - install --save-dev
  - test
  - run
  - ci
  - exec
  - ls
  - view
  - outdated
  - audit
  - uninstall
read_only: [ls, view, outdated, explain, search]
