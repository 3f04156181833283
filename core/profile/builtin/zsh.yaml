description: zsh, with the files that it reads even for one command
settings: [/etc/zshenv, /etc/zsh/zshenv, ~/.zshenv]
