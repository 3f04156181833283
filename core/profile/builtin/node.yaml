description: Node.js
programs: [node, nodejs, vitest, jest, mocha, tsc]
sandbox: [listen]
pass: [NODE_ENV, NODE_OPTIONS, NODE_PATH, NODE_EXTRA_CA_CERTS]
reads: [$NODE_EXTRA_CA_CERTS]
