description: uv, with the Pythons that it has installed
programs: [uv, uvx]
includes: [python3, git]
pass: [UV_CONFIG_FILE, UV_DEFAULT_INDEX, UV_INDEX_URL, UV_PYTHON]
env:
  UV_CACHE_DIR: $CACHE/uv
  UV_TOOL_DIR: $CACHE/uv-tools
  UV_LINK_MODE: copy
reads:
  - $XDG_CONFIG_HOME/uv/.python-version
settings:
  - /etc/uv/uv.toml
  - ${UV_CONFIG_FILE:-$XDG_CONFIG_HOME/uv/uv.toml}
when_screened:
  UV_CONFIG_FILE: $COPIES$SCREENED
everyday: [run, sync, add, remove, lock, tree, venv, pip install, pip list]
read_only: [pip list, pip show, pip freeze, pip tree, python list]
