description: All the toolchains, for a shell or a task runner
programs: []
includes: [git, gcc, cmake, go, cargo, npm, pytest, uv, mvn]
