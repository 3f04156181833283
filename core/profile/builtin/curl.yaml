description: curl, with your options and without your logins
pass: [CURL_CA_BUNDLE, SSL_CERT_FILE]
reads: [$CURL_CA_BUNDLE, $SSL_CERT_FILE]
settings:
  - ~/.curlrc
  - $XDG_CONFIG_HOME/.curlrc
  - $XDG_CONFIG_HOME/curlrc
secret_keys: [user, --user, -u, proxy-user, --proxy-user, -U, -H, -b, cert, --cert, -E, proxy-cert, --proxy-cert]
when_screened:
  CURL_HOME: $COPIES$HOME
everyday:
  - --silent --show-error --location --fail --output
  - --request --header --data --include --head --max-time
