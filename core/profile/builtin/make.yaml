description: Make, which may start any toolchain
programs: [make, gmake, ninja]
includes: [dev]
