---
# The upgrade made a new CA for the catalog, whose old pod still serves the old certificate.
apiVersion: v1
kind: List
items:
  - apiVersion: apiregistration.k8s.io/v1beta1
    kind: APIService
    metadata: {name: v1beta1.servicecatalog.k8s.io}
    spec:
      service: {name: apiserver, namespace: kube-service-catalog}
    status:
      conditions:
        - type: Available
          status: "False"
          reason: FailedDiscoveryCheck
          message: "no response from https://192.0.2.10:443: x509: certificate signed by unknown authority"
  - apiVersion: v1
    kind: Service
    metadata: {name: apiserver, namespace: kube-service-catalog}
    spec:
      selector: {app: apiserver}
