description: Git, with your identity, aliases and ignore file
pass: [GIT_CONFIG_GLOBAL, GIT_CONFIG_NOSYSTEM, GIT_AUTHOR_NAME, GIT_AUTHOR_EMAIL, GIT_COMMITTER_NAME, GIT_COMMITTER_EMAIL, EMAIL]
reads:
  - $XDG_CONFIG_HOME/git/ignore
  - $XDG_CONFIG_HOME/git/attributes
settings:
  - ${GIT_CONFIG_GLOBAL:-$XDG_CONFIG_HOME/git/config}
  - ${GIT_CONFIG_GLOBAL:-~/.gitconfig}
syntax: gitconfig
path_keys: [core.excludesFile, core.attributesFile, core.hooksPath, commit.template, init.templateDir, mailmap.file]
when_screened:
  GIT_CONFIG_GLOBAL: $COPIES/gitconfig
starts: [git-lfs]
everyday:
  - -C
  - status --short --branch --porcelain
  - diff --cached --staged --stat --name-only --unified
  - log --oneline --max-count --author --since --grep --format --stat
  - add --all --update
  - commit --message --all --amend
  - show --stat --name-only --format
  - branch --all --delete --show-current
  - switch --create
  - checkout -b
  - restore --staged --source
  - stash --message --include-untracked
  - merge --no-ff --abort
  - rebase --onto --continue --abort
  - fetch --all --prune
  - pull --rebase --ff-only
  - push --set-upstream --force-with-lease
  - grep --line-number --ignore-case
  - blame -L
read_only: [status, diff, log, show, blame, grep, shortlog, describe, ls-files, ls-tree, rev-parse, rev-list, stash list, stash show, worktree list]
when_read_only: # to compare a file, Git LFS stores a copy of it
  GIT_CONFIG_COUNT: 1
  GIT_CONFIG_KEY_0: lfs.storage
  GIT_CONFIG_VALUE_0: $TMPDIR/lfs
scope_flags: [-C]
