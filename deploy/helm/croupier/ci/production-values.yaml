# Your own database and secrets, behind an ingress.
image:
  repository: registry.example.com/croupier
  pullSecrets: [{ name: registry }]
database:
  existingSecret: croupier-database
clusterSecret:
  existingSecret: croupier-cluster
ingress:
  enabled: true
  className: traefik
  host: play.example.com
  tlsSecret: play-example-com
