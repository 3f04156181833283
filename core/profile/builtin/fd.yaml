description: fd, with your ignore files
programs: [fd, fdfind]
includes: [git]
reads: [$XDG_CONFIG_HOME/fd/ignore, .../.gitignore, .../.git/info/exclude, .../.ignore, .../.fdignore]
