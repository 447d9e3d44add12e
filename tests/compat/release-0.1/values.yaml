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
  # No CPU limit: throttling would hold up every table, and the heartbeat.
  resources:
    requests: { cpu: 500m, memory: 512Mi }
    limits: { memory: 2Gi }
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

# Annotated for Traefik and ingress-nginx.
ingress:
  enabled: false
  className: ""
  host: ""
  # ingress-nginx offers HTTP/2, and so gRPC, over TLS only.
  tlsSecret: ""
  annotations: {}
  # Where the controller's pods are. Lobbies believe X-Forwarded-For from here; without it, all
  # players would share one address's limits. Narrow it if players come from private networks too.
  proxyNetworks: [10.0.0.0/8, 100.64.0.0/10, 172.16.0.0/12, 192.168.0.0/16, "fc00::/7"]

networkPolicy:
  enabled: true
  # Who may read /metrics.
  metricsFrom:
    - namespaceSelector:
        matchLabels:
          kubernetes.io/metadata.name: monitoring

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
