description: fish, with your settings and functions
settings:
  - /etc/fish/config.fish
  - /etc/fish/conf.d/*.fish
  - $XDG_CONFIG_HOME/fish/config.fish
  - $XDG_CONFIG_HOME/fish/conf.d/*.fish
  - $XDG_CONFIG_HOME/fish/functions/*.fish
