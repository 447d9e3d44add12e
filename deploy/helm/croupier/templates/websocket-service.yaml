{{- /* Proxies choose their protocol by the Service, and an upgrade needs HTTP/1.1 where gRPC needs HTTP/2. */}}
{{- if or (.Values.ingress).enabled (.Values.httpRoute).enabled }}
{{- $tls := not (empty .Values.lobby.tlsSecret) }}
apiVersion: v1
kind: Service
metadata:
  {{- include "croupier.metadata" (list . "websocket") | nindent 2 }}
  annotations:
    {{- /* The lobbies' other settings for Traefik, such as whom to trust, hold here too. */}}
    {{- $annotations := dict }}
    {{- range $name, $value := .Values.lobby.service.annotations }}
    {{- if hasPrefix "traefik." $name }}
    {{- $_ := set $annotations $name $value }}
    {{- end }}
    {{- end }}
    {{- set $annotations "traefik.ingress.kubernetes.io/service.serversscheme" (ternary "https" "http" $tls) | toYaml | nindent 4 }}
spec:
  selector:
    {{- include "croupier.selector" (list . "lobby") | nindent 4 }}
  ports:
    - name: websocket
      port: {{ .Values.lobby.service.port }}
      targetPort: grpc
      appProtocol: {{ ternary "kubernetes.io/wss" "kubernetes.io/ws" $tls }}
{{- end }}
