# TLS to the lobbies and to the engines, with fixed numbers of each.
database:
  caSecret: database-ca
lobby:
  tlsSecret: lobby-tls
  args: [--session-lifetime=7d]
  env: [{ name: RUST_LOG, value: warn }]
  service: { type: LoadBalancer, port: 443 }
  autoscaling: { enabled: false }
engine:
  tlsSecret: engine-tls
  replicas: 3
  autoscaling: { enabled: false }
