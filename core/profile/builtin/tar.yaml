description: tar's everyday flags
everyday:
  - --create --extract --list --file --directory --gzip --verbose --exclude --strip-components
