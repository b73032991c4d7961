---
# The control plane of 3.9 runs under systemd, and has no pods.
apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: Pod
    metadata:
      name: apiserver-k2x7p
      namespace: kube-service-catalog
      creationTimestamp: "2018-05-21T06:00:00Z"
      labels: {app: apiserver, pod-template-generation: "1"}
      ownerReferences: [{kind: DaemonSet, name: apiserver, uid: catalog, controller: true}]
    spec:
      nodeName: master-1
      containers: [{name: apiserver, image: "registry.example.com/openshift3/ose-service-catalog:v3.9.29"}]
    status:
      phase: Running
      conditions: [{type: Ready, status: "True", lastTransitionTime: "2018-05-21T06:00:00Z"}]
      containerStatuses: [{name: apiserver, ready: true, state: {running: {}}}]
  - apiVersion: v1
    kind: Pod
    metadata:
      name: apiserver-m4qzd
      namespace: openshift-template-service-broker
      creationTimestamp: "2018-05-21T06:00:00Z"
      labels: {app: apiserver, pod-template-generation: "1"}
      ownerReferences: [{kind: DaemonSet, name: apiserver, uid: broker, controller: true}]
    spec:
      nodeName: master-1
      containers: [{name: apiserver, image: "registry.example.com/openshift3/ose-template-service-broker:v3.9.29"}]
    status:
      phase: Running
      conditions: [{type: Ready, status: "True", lastTransitionTime: "2018-05-21T06:00:00Z"}]
      containerStatuses: [{name: apiserver, ready: true, state: {running: {}}}]
