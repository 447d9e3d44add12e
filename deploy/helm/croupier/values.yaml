image:
  # Build deploy/Dockerfile, or your own binary with your games, and push it here.
  repository: croupier
  # The chart's appVersion, when empty.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# The family of the pods' first address: IPv4 or IPv6.
ipFamily: IPv4

database:
  # A Secret that holds a postgres:// URL. When empty, the chart runs `trialPostgres`.
  existingSecret: ""
  key: url
  # A Secret with ca.crt, for sslrootcert=/etc/croupier/database/ca.crt in that URL.
  caSecret: ""

# What lobbies show to engines.
clusterSecret:
  # When empty, the chart makes one and keeps it across upgrades. Tools that only render the chart
  # (helm template, Argo CD) cannot read the old value, so name your own there.
  existingSecret: ""
  key: cluster-secret

# See docs/backend.md.
webhooks:
  urls: []
  # A Secret that holds whsec_ and base64. To rotate it, list the new and the old with a comma.
  existingSecret: ""
  key: webhook-secret
  # Allows http:// URLs, such as that of a Service in this cluster.
  allowHttp: false

# The AdminService and the console.
admin:
  # Takes them off the lobbies' public port. They are then only on port 8082 of the Service NAME-admin.
  private: false
  # Who may call that port, under the network policy: by default, this namespace.
  from:
    - podSelector: {}

# A Secret whose words.txt lists the words that are masked in chat and refused in names.
wordListSecret: ""

lobby:
  # Only without autoscaling.
  replicas: 2
  autoscaling:
    enabled: true
    minReplicas: 2
    maxReplicas: 10
    targetCPUUtilizationPercentage: 60
  resources:
    requests: { cpu: 500m, memory: 512Mi }
    limits: { memory: 2Gi }
  # A kubernetes.io/tls Secret, to serve clients over TLS where no ingress ends it.
  tlsSecret: ""
  service:
    type: ClusterIP
    port: 8080
    annotations: {}
  # Further flags, such as [--retention=90d], and variables in a container's form.
  args: []
  env: []
  podAnnotations: {}
  nodeSelector: {}
  tolerations: []

engine:
  replicas: 2
  autoscaling:
    enabled: true
    minReplicas: 2
    # Each engine and each lobby opens database connections: see docs/operating.md.
    maxReplicas: 8
    targetCPUUtilizationPercentage: 60
  # No CPU limit: throttling would hold up every table, and the heartbeat. The memory limit also
  # covers the engine's worker processes at their worst. The chart sets CROUPIER_WORKERS to 4 and
  # CROUPIER_AI_THREADS to 2: to raise them in `env`, see docs/faults.md for the memory that they need.
  resources:
    requests: { cpu: 500m, memory: 512Mi }
    limits: { memory: 3Gi }
  # A Secret with tls.crt, tls.key and ca.crt, for the link between lobbies and engines. When empty,
  # the link's TLS key is made of the cluster secret.
  tlsSecret: ""
  # The name in that certificate. It need not resolve.
  tlsServerName: croupier-engine
  args: []
  env: []
  podAnnotations: {}
  nodeSelector: {}
  tolerations: []

# A route of the Gateway API, version 1.2 or later. Use this or `ingress`.
httpRoute:
  enabled: false
  # The Gateway, such as [{ name: public, namespace: gateways, sectionName: https }].
  # With lobby.tlsSecret, it also needs a BackendTLSPolicy of yours.
  parentRefs: []
  hostnames: []
  annotations: {}
  # Where the gateway's pods are. Lobbies believe X-Forwarded-For from here; without it, all
  # players would share one address's limits. Narrow it if players come from private networks too,
  # and add the addresses of a cloud's balancer.
  proxyNetworks: &private [10.0.0.0/8, 100.64.0.0/10, 172.16.0.0/12, 192.168.0.0/16, "fc00::/7"]

# Annotated for Traefik, and for the retired ingress-nginx.
ingress:
  enabled: false
  className: ""
  host: ""
  # ingress-nginx offers HTTP/2, and so gRPC, over TLS only.
  tlsSecret: ""
  annotations: {}
  # As in httpRoute.
  proxyNetworks: *private

networkPolicy:
  enabled: true
  # Who may read /metrics.
  metricsFrom:
    - namespaceSelector:
        matchLabels:
          kubernetes.io/metadata.name: monitoring

# For the Prometheus Operator, which ignores the pods' prometheus.io annotations.
podMonitor:
  enabled: false
  # What your Prometheus selects monitors by, such as { release: kube-prometheus-stack }.
  labels: {}

# A ConfigMap with the label that Grafana's sidecar looks for.
dashboard:
  enabled: true

# One pod with no replica and no backup.
trialPostgres:
  image: postgres:17-bookworm
  storage: 8Gi
  storageClassName: ""
  resources:
    requests: { cpu: 250m, memory: 512Mi }
    limits: { memory: 2Gi }
