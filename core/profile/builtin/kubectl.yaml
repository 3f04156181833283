description: kubectl; only a rule grants your kubeconfig
env:
  KUBECACHEDIR: $CACHE/kube
settings: [~/.kube/kuberc]
everyday:
  - --namespace --context
  - get --namespace --output --selector --all-namespaces
  - describe --namespace
  - logs --namespace --container --tail --previous
  - apply --namespace --filename
  - delete --namespace
  - diff
  - exec --namespace --container
  - rollout status
  - rollout restart
  - scale --replicas
  - top
  - events
  - explain
read_only: [get, describe, logs, top, events, explain, version, api-resources, api-versions, cluster-info, auth can-i, rollout status, rollout history, kustomize]
scope_flags: [--namespace]
