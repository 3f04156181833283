description: pip, with your index and without its login
programs: [pip, pip3]
includes: [python3]
pass: [PIP_CONFIG_FILE, PIP_INDEX_URL, PIP_EXTRA_INDEX_URL, PIP_CERT]
reads: [$PIP_CERT]
env:
  PIP_CACHE_DIR: $CACHE/pip
  PIP_DISABLE_PIP_VERSION_CHECK: 1
settings:
  - /etc/pip.conf
  - ~/.pip/pip.conf
  - $XDG_CONFIG_HOME/pip/pip.conf
  - $PIP_CONFIG_FILE
when_screened:
  PIP_CONFIG_FILE: $COPIES$SCREENED
everyday: [install, uninstall, list, show, freeze, check, download]
read_only: [list, show, freeze, check, inspect]
