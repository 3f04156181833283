description: Rust, with the crates that are on the machine
programs: [cargo, rustc, rustfmt, rustdoc]
includes: [git, gcc]
sandbox: [listen]
pass: [CARGO_HOME, CARGO_INSTALL_ROOT, RUSTUP_HOME, RUSTUP_TOOLCHAIN, RUSTFLAGS]
env:
  CARGO_HOME: ${CARGO_HOME:-~/.cargo}
reads:
  - ${RUSTUP_HOME:-~/.rustup}/toolchains
  - ${RUSTUP_HOME:-~/.rustup}/settings.toml
settings:
  - ${CARGO_HOME:-~/.cargo}/config.toml
  - ${CARGO_HOME:-~/.cargo}/config
stores:
  - ${CARGO_HOME:-~/.cargo}/registry
  - ${CARGO_HOME:-~/.cargo}/git
when_fetching:
  CARGO_INSTALL_ROOT: ${CARGO_INSTALL_ROOT:-$CARGO_HOME} # an install must not end up in the cache, where nothing looks
  CARGO_HOME: $CACHE/cargo
links:
  cargo/config.toml: ${CARGO_HOME:-~/.cargo}/config.toml
  cargo/config: ${CARGO_HOME:-~/.cargo}/config
everyday: [build, check, test, run, clippy, fmt, add, tree, doc]
read_only: [version] # tree and metadata bring Cargo.lock up to date
