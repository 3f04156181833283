description: kubectl; only a rule grants your kubeconfig
env:
  KUBECACHEDIR: $CACHE/kube
settings: [~/.kube/kuberc]
everyday: [get, describe, logs, apply, delete, diff, exec, rollout status, rollout restart, scale, top, events, explain]
read_only: [get, describe, logs, top, events, explain, version, api-resources, api-versions, cluster-info, auth can-i, rollout status, rollout history, kustomize]
