{{- /* Endpoints are withdrawn while SIGTERM is on its way, so new calls still arrive for a moment. */}}
{{- $args := list "--drain-time=5s" }}
{{- $secrets := dict }}
{{- $proxies := list }}
{{- range list .Values.ingress .Values.httpRoute }}
{{- if (.).enabled }}
{{- $proxies = concat $proxies (.proxyNetworks | default list) | uniq }}
{{- end }}
{{- end }}
{{- with $proxies }}
{{- $args = append $args (print "--trusted-proxy=" (join "," .)) }}
{{- end }}
{{- with .Values.engine.tlsSecret }}
{{- $args = concat $args (list "--link-ca=/etc/croupier/link/ca.crt" (print "--link-server-name=" $.Values.engine.tlsServerName)) }}
{{- $_ := set $secrets "link" (list . "ca.crt") }}
{{- end }}
{{- $env := list }}
{{- with (.Values.webhooks).urls }}
{{- $webhooks := $.Values.webhooks }}
{{- $secret := dict "name" (required "webhooks.existingSecret must name the Secret that signs webhooks" $webhooks.existingSecret) "key" $webhooks.key }}
{{- $env = append $env (dict "name" "CROUPIER_WEBHOOK_SECRET" "valueFrom" (dict "secretKeyRef" $secret)) }}
{{- $args = append $args (print "--webhook-url=" (join "," .)) }}
{{- if $webhooks.allowHttp }}
{{- $args = append $args "--webhook-allow-http" }}
{{- end }}
{{- end }}
{{- if (.Values.admin).private }}
{{- $args = append $args (print "--admin-listen=" (include "croupier.anyAddress" (list . 8082))) }}
{{- end }}
{{- with .Values.wordListSecret }}
{{- $args = append $args "--word-list=/etc/croupier/words/words.txt" }}
{{- $_ := set $secrets "words" (list . "words.txt") }}
{{- end }}
{{- $tls := not (empty .Values.lobby.tlsSecret) }}
{{- include "croupier.server" (dict "root" . "component" "lobby" "port" 8080 "args" $args "env" $env "secrets" $secrets) }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "croupier.metadata" (list . "lobby") | nindent 2 }}
  annotations:
    {{- $scheme := dict "traefik.ingress.kubernetes.io/service.serversscheme" (ternary "https" "h2c" $tls) }}
    {{- mergeOverwrite $scheme .Values.lobby.service.annotations | toYaml | nindent 4 }}
spec:
  type: {{ .Values.lobby.service.type }}
  {{- if ne .Values.lobby.service.type "ClusterIP" }}
  # Keeps the players' own addresses, which limits are counted against.
  externalTrafficPolicy: Local
  {{- end }}
  selector:
    {{- include "croupier.selector" (list . "lobby") | nindent 4 }}
  ports:
    - name: grpc
      port: {{ .Values.lobby.service.port }}
      targetPort: grpc
      appProtocol: {{ ternary "https" "kubernetes.io/h2c" $tls }}
