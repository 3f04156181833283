description: CMake and CTest
programs: [cmake, ctest]
includes: [gcc, git]
starts: [make, ninja]
sandbox: [listen]
pass: [CMAKE_GENERATOR, CMAKE_PREFIX_PATH, CMAKE_BUILD_PARALLEL_LEVEL]
