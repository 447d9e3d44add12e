{{- /* Each Service's appProtocol says what to speak: HTTP/2 for the pages and calls, and the WebSocket for /play. */}}
{{- with .Values.httpRoute }}
{{- if .enabled }}
{{- if not .parentRefs }}
{{- fail "httpRoute.parentRefs must name a Gateway" }}
{{- end }}
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  {{- include "croupier.metadata" (list $ "lobby") | nindent 2 }}
  {{- with .annotations }}
  annotations: {{ toJson . }}
  {{- end }}
spec:
  parentRefs: {{ toJson .parentRefs }}
  {{- with .hostnames }}
  hostnames: {{ toJson . }}
  {{- end }}
  rules:
    - backendRefs:
        - name: {{ include "croupier.name" $ }}-lobby
          port: {{ $.Values.lobby.service.port }}
      # No limit: Envoy would otherwise cut every stream after 15 seconds.
      timeouts: { request: 0s }
    - matches: [{ path: { type: Exact, value: /play } }]
      backendRefs:
        - name: {{ include "croupier.name" $ }}-websocket
          port: {{ $.Values.lobby.service.port }}
      timeouts: { request: 0s }
{{- end }}
{{- end }}
