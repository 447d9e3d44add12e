{{- define "croupier.nginxAnnotations" -}}
# HTTP/2 to the lobby, unbuffered, which carries grpc-web and the pages too.
nginx.ingress.kubernetes.io/backend-protocol: {{ ternary "GRPC" "GRPCS" (empty .Values.lobby.tlsSecret) }}
# A Play stream is one request body without an end. The lobby limits each message.
nginx.ingress.kubernetes.io/proxy-body-size: "0"
nginx.ingress.kubernetes.io/proxy-read-timeout: "3600"
nginx.ingress.kubernetes.io/proxy-send-timeout: "3600"
{{- end }}

{{- define "croupier.ingress" -}}
{{- $values := .root.Values.ingress }}
{{- $host := required "ingress.host must name the host that players use" $values.host -}}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "croupier.metadata" (list .root .service) | nindent 2 }}
  annotations:
    {{- toYaml .annotations | nindent 4 }}
spec:
  {{- with $values.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- with $values.tlsSecret }}
  tls:
    - hosts: [{{ quote $host }}]
      secretName: {{ quote . }}
  {{- end }}
  rules:
    - host: {{ quote $host }}
      http:
        paths:
          - path: {{ .path }}
            pathType: {{ .pathType }}
            backend:
              service:
                name: {{ include "croupier.name" .root }}-{{ .service }}
                port: { name: {{ .port }} }
{{- end }}

{{- if (.Values.ingress).enabled }}
{{- $annotations := mergeOverwrite (include "croupier.nginxAnnotations" . | fromYaml) .Values.ingress.annotations }}
{{ include "croupier.ingress" (dict "root" . "service" "lobby" "port" "grpc" "path" "/" "pathType" "Prefix" "annotations" $annotations) }}
---
{{- /* ingress-nginx has one protocol for each Ingress. The first alone asks for the certificate. */}}
{{- range keys $annotations }}
{{- if regexMatch "cert-manager\\.io/|tls-acme" . }}
{{- $_ := unset $annotations . }}
{{- end }}
{{- end }}
{{- $_ := set $annotations "nginx.ingress.kubernetes.io/backend-protocol" (ternary "HTTP" "HTTPS" (empty .Values.lobby.tlsSecret)) }}
{{ include "croupier.ingress" (dict "root" . "service" "websocket" "port" "websocket" "path" "/play" "pathType" "Exact" "annotations" $annotations) }}
{{- end }}
