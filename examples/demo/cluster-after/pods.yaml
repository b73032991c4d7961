---
# The catalog and the broker still run 3.9. The controllers crash, and so does the SDN pod of node-1.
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
  - apiVersion: v1
    kind: Pod
    metadata:
      name: master-api-master-1
      namespace: kube-system
      creationTimestamp: "2018-05-21T08:00:00Z"
      labels: {openshift.io/component: api}
    spec:
      nodeName: master-1
      containers: [{name: api, image: "registry.example.com/openshift3/ose-control-plane:v3.10.45"}]
    status:
      phase: Running
      conditions: [{type: Ready, status: "True", lastTransitionTime: "2018-05-21T08:00:00Z"}]
      containerStatuses: [{name: api, ready: true, state: {running: {}}}]
  - apiVersion: v1
    kind: Pod
    metadata:
      name: master-controllers-master-1
      namespace: kube-system
      creationTimestamp: "2018-05-21T08:00:00Z"
      labels: {openshift.io/component: controllers}
    spec:
      nodeName: master-1
      containers: [{name: controllers, image: "registry.example.com/openshift3/ose-control-plane:v3.10.45"}]
    status:
      phase: Running
      conditions: [{type: Ready, status: "False", lastTransitionTime: "2018-05-21T08:00:00Z"}]
      containerStatuses:
        - name: controllers
          ready: false
          restartCount: 12
          state: {waiting: {reason: CrashLoopBackOff}}
          lastState: {terminated: {exitCode: 255, reason: Error, finishedAt: "2018-05-21T08:45:00Z"}}
  - apiVersion: v1
    kind: Pod
    metadata:
      name: sync-b8wln
      namespace: openshift-node
      creationTimestamp: "2018-05-21T08:00:00Z"
      labels: {app: sync, pod-template-generation: "1"}
      ownerReferences: [{kind: DaemonSet, name: sync, uid: sync, controller: true}]
    spec:
      nodeName: master-1
      containers: [{name: sync, image: "registry.example.com/openshift3/ose-node:v3.10.45"}]
    status:
      phase: Running
      conditions: [{type: Ready, status: "True", lastTransitionTime: "2018-05-21T08:00:00Z"}]
      containerStatuses: [{name: sync, ready: true, state: {running: {}}}]
  - apiVersion: v1
    kind: Pod
    metadata:
      name: sync-t5hvc
      namespace: openshift-node
      creationTimestamp: "2018-05-21T08:00:00Z"
      labels: {app: sync, pod-template-generation: "1"}
      ownerReferences: [{kind: DaemonSet, name: sync, uid: sync, controller: true}]
    spec:
      nodeName: node-1
      containers: [{name: sync, image: "registry.example.com/openshift3/ose-node:v3.10.45"}]
    status:
      phase: Running
      conditions: [{type: Ready, status: "True", lastTransitionTime: "2018-05-21T08:00:00Z"}]
      containerStatuses: [{name: sync, ready: true, state: {running: {}}}]
  - apiVersion: v1
    kind: Pod
    metadata:
      name: sdn-9rjfs
      namespace: openshift-sdn
      creationTimestamp: "2018-05-21T08:00:00Z"
      labels: {app: sdn, pod-template-generation: "1"}
      ownerReferences: [{kind: DaemonSet, name: sdn, uid: sdn, controller: true}]
    spec:
      nodeName: master-1
      containers: [{name: sdn, image: "registry.example.com/openshift3/ose-node:v3.10.45"}]
    status:
      phase: Running
      conditions: [{type: Ready, status: "True", lastTransitionTime: "2018-05-21T08:00:00Z"}]
      containerStatuses: [{name: sdn, ready: true, state: {running: {}}}]
  - apiVersion: v1
    kind: Pod
    metadata:
      name: sdn-w6gnb
      namespace: openshift-sdn
      creationTimestamp: "2018-05-21T08:00:00Z"
      labels: {app: sdn, pod-template-generation: "1"}
      ownerReferences: [{kind: DaemonSet, name: sdn, uid: sdn, controller: true}]
    spec:
      nodeName: node-1
      containers: [{name: sdn, image: "registry.example.com/openshift3/ose-node:v3.10.45"}]
    status:
      phase: Running
      conditions: [{type: Ready, status: "False", lastTransitionTime: "2018-05-21T08:00:00Z"}]
      containerStatuses:
        - name: sdn
          ready: false
          restartCount: 12
          state: {waiting: {reason: CrashLoopBackOff}}
          lastState: {terminated: {exitCode: 255, reason: Error, finishedAt: "2018-05-21T08:45:00Z"}}
