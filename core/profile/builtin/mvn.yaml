description: Maven, with your local repository and without your servers' passwords
programs: [mvn, mvnw]
includes: [java, git]
pass: [MAVEN_OPTS]
env:
  # Java takes the home from the account, not from HOME.
  MAVEN_OPTS: -Duser.home=$HOME $MAVEN_OPTS
reads:
  - ~/.m2/wrapper
settings:
  - /etc/maven/settings.xml
  - /etc/maven/toolchains.xml
  - ~/.m2/settings.xml
  - ~/.m2/toolchains.xml
syntax: xml
when_screened:
  MAVEN_OPTS: -Dmaven.repo.local=$HOME/.m2/repository $MAVEN_OPTS -Duser.home=$COPIES$HOME
stores:
  - ~/.m2/repository
when_fetching:
  MAVEN_OPTS: $MAVEN_OPTS -Dmaven.repo.local=$CACHE/maven
