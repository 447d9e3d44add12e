{{- if (.Values.admin).private }}
apiVersion: v1
kind: Service
metadata:
  {{- include "croupier.metadata" (list . "admin") | nindent 2 }}
spec:
  selector:
    {{- include "croupier.selector" (list . "lobby") | nindent 4 }}
  ports:
    - name: admin
      port: 8082
{{- /* An empty `from` would admit everyone. */}}
{{- if and .Values.networkPolicy.enabled .Values.admin.from }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "croupier.metadata" (list . "admin") | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "croupier.selector" (list . "lobby") | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports: [{ port: 8082 }]
      from: {{ toJson .Values.admin.from }}
{{- end }}
{{- end }}
