description: Make, which may start any toolchain
programs: [make, gmake, ninja]
includes: [dev]
everyday:
  - --directory --file --jobs --just-print --keep-going
