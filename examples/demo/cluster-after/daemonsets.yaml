---
# Every template names 3.10. The catalog's counters are green, because no controller has seen its change.
apiVersion: v1
kind: List
items:
  - apiVersion: extensions/v1beta1
    kind: DaemonSet
    metadata: {name: apiserver, namespace: kube-service-catalog, uid: catalog, generation: 2}
    spec:
      templateGeneration: 2
      updateStrategy: {type: RollingUpdate}
      selector: {matchLabels: {app: apiserver}}
      template:
        spec:
          containers:
            - name: apiserver
              image: registry.example.com/openshift3/ose-service-catalog:v3.10.45
    status:
      observedGeneration: 1
      desiredNumberScheduled: 1
      currentNumberScheduled: 1
      updatedNumberScheduled: 1
      numberReady: 1
      numberAvailable: 1
  - apiVersion: extensions/v1beta1
    kind: DaemonSet
    metadata: {name: apiserver, namespace: openshift-template-service-broker, uid: broker, generation: 2}
    spec:
      templateGeneration: 2
      updateStrategy: {type: OnDelete}
      selector: {matchLabels: {app: apiserver}}
      template:
        spec:
          containers:
            - name: apiserver
              image: registry.example.com/openshift3/ose-template-service-broker:v3.10.45
    status:
      observedGeneration: 2
      desiredNumberScheduled: 1
      currentNumberScheduled: 1
      updatedNumberScheduled: 0
      numberReady: 1
      numberAvailable: 1
  - apiVersion: extensions/v1beta1
    kind: DaemonSet
    metadata: {name: sync, namespace: openshift-node, uid: sync, generation: 1}
    spec:
      templateGeneration: 1
      updateStrategy: {type: RollingUpdate}
      selector: {matchLabels: {app: sync}}
      template:
        spec:
          containers:
            - name: sync
              image: registry.example.com/openshift3/ose-node:v3.10.45
              volumeMounts: [{name: host-sysconfig-node, mountPath: /etc/sysconfig/origin-node}]
          volumes: [{name: host-sysconfig-node, hostPath: {path: /etc/sysconfig/origin-node}}]
    status:
      observedGeneration: 1
      desiredNumberScheduled: 2
      currentNumberScheduled: 2
      updatedNumberScheduled: 2
      numberReady: 2
      numberAvailable: 2
  - apiVersion: extensions/v1beta1
    kind: DaemonSet
    metadata: {name: sdn, namespace: openshift-sdn, uid: sdn, generation: 1}
    spec:
      templateGeneration: 1
      updateStrategy: {type: OnDelete}
      selector: {matchLabels: {app: sdn}}
      template:
        spec:
          containers:
            - name: sdn
              image: registry.example.com/openshift3/ose-node:v3.10.45
    status:
      observedGeneration: 1
      desiredNumberScheduled: 2
      currentNumberScheduled: 2
      updatedNumberScheduled: 2
      numberReady: 1
      numberAvailable: 1
