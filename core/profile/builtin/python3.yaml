description: Python, with your own packages and interpreters
programs: [python3, python]
sandbox: [listen]
reads:
  - ~/.local/lib/python3*
  - ~/.pyenv/versions
  - ${UV_PYTHON_INSTALL_DIR:-$XDG_DATA_HOME/uv/python}
pass: [UV_PYTHON_INSTALL_DIR, PYENV_VERSION, VIRTUAL_ENV]
includes: [pip]
