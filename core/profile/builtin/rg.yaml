description: ripgrep, with your options and ignore files
includes: [git]
pass: [RIPGREP_CONFIG_PATH]
reads: [.../.gitignore, .../.git/info/exclude, .../.ignore, .../.rgignore]
settings: [$RIPGREP_CONFIG_PATH]
when_screened:
  RIPGREP_CONFIG_PATH: $COPIES$SCREENED
ok_exit: [1]
everyday:
  - --ignore-case --line-number --glob --type --files-with-matches
  - --count --context --fixed-strings --word-regexp --hidden
