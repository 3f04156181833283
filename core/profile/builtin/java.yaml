description: Java
programs: [java, javac, jar, jshell, kotlin, kotlinc]
sandbox: [listen]
pass: [JAVA_HOME, JAVA_TOOL_OPTIONS]
env:
  # Java ignores TMPDIR.
  JAVA_TOOL_OPTIONS: $JAVA_TOOL_OPTIONS -Djava.io.tmpdir=$TMPDIR -XX:-UsePerfData
reads:
  - $JAVA_HOME/bin
  - $JAVA_HOME/conf
  - $JAVA_HOME/lib
  - $JAVA_HOME/release
