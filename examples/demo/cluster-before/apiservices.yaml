---
# The service catalog's API.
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
        - {type: Available, status: "True"}
