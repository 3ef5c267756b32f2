# Clients need a namespace with the label celltaxa/client=true, and Prometheus
# one with celltaxa/monitor=true. The servers reach only DNS and each other.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: celltaxa
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: celltaxa
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - podSelector: {}
        - namespaceSelector:
            matchLabels:
              celltaxa/client: "true"
      ports:
        - port: grpc
    - from:
        - namespaceSelector:
            matchLabels:
              celltaxa/monitor: "true"
      ports:
        - port: metrics
  egress:
    - to:
        - podSelector:
            matchLabels:
              app.kubernetes.io/component: primary
      ports:
        - port: grpc
    - ports:
        - {port: 53, protocol: UDP}
        - {port: 53, protocol: TCP}
