# Reads the cluster at $KUBE_HOST, such as k8s.example.com:6443, with $KUBE_TOKEN, which no call holds. Start the server
# with SSL_CERT_FILE naming the cluster's authority. Your kubeconfig is not read.
#
# The proxy lets only GET, HEAD and OPTIONS through, and no upgrade, so there is no exec. Only the call policy keeps Secrets
# unread: give the token a role such as view, which leaves them out.
# yaml-language-server: $schema=../config.schema.json
servers:
  - command: kubectl --server=https://{{KUBE_HOST}} --token=cli2mcp-secret-KUBE_TOKEN
    env: {KUBECONFIG: /dev/null}
    sandbox: "get:{{KUBE_HOST}}"
    secret: "KUBE_TOKEN@{{KUBE_HOST}}"
    allow: [get, describe, logs, top, events, explain, version, api-resources, api-versions, rollout status, rollout history]
    allow_flag: [namespace, "*"]
    deny_flag: [raw, filename, kustomize, subresource, server, kubeconfig, "as*"]
    deny_arg: "(?i)(^|,)secrets?($|[,./])"

tests:
  - name: lists pods
    tool: kubectl_get
    arguments: {args: [pods]}
  - name: deletes nothing
    arguments: {args: [delete, pod, no-such-pod, --dry-run=client]}
    assertions: [{type: cli_denied}]
  - name: reads no Secret
    tool: kubectl_get
    arguments: {args: ["pods,secrets"]}
    assertions: [{type: cli_denied}]
  - name: asks for no path of a call's own
    tool: kubectl_get
    arguments: {args: [--raw, /version]}
    assertions: [{type: cli_denied}]
