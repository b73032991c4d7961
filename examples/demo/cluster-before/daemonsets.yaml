---
# The broker's update strategy is the old default, OnDelete.
apiVersion: v1
kind: List
items:
  - apiVersion: extensions/v1beta1
    kind: DaemonSet
    metadata: {name: apiserver, namespace: kube-service-catalog, uid: catalog, generation: 1}
    spec:
      templateGeneration: 1
      updateStrategy: {type: RollingUpdate}
      selector: {matchLabels: {app: apiserver}}
      template:
        spec:
          containers:
            - name: apiserver
              image: registry.example.com/openshift3/ose-service-catalog:v3.9.29
    status:
      observedGeneration: 1
      desiredNumberScheduled: 1
      currentNumberScheduled: 1
      updatedNumberScheduled: 1
      numberReady: 1
      numberAvailable: 1
  - apiVersion: extensions/v1beta1
    kind: DaemonSet
    metadata: {name: apiserver, namespace: openshift-template-service-broker, uid: broker, generation: 1}
    spec:
      templateGeneration: 1
      updateStrategy: {type: OnDelete}
      selector: {matchLabels: {app: apiserver}}
      template:
        spec:
          containers:
            - name: apiserver
              image: registry.example.com/openshift3/ose-template-service-broker:v3.9.29
    status:
      observedGeneration: 1
      desiredNumberScheduled: 1
      currentNumberScheduled: 1
      updatedNumberScheduled: 1
      numberReady: 1
      numberAvailable: 1
