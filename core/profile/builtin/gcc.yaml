description: C and C++ compilers
programs: [gcc, g++, cc, c++, clang, clang++]
starts: [ccache, pkg-config]
pass: [CC, CXX, CFLAGS, CXXFLAGS, CPPFLAGS, LDFLAGS, PKG_CONFIG_PATH]
env:
  CCACHE_DIR: $CACHE/ccache
  CCACHE_TEMPDIR: $TMPDIR
reads: [/etc/ld.so.conf, /etc/ld.so.conf.d]
help: [--help=common, --help=warnings]
