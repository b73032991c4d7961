---
# node-1 has no network.
apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: Node
    metadata:
      name: master-1
      labels: {node-role.kubernetes.io/master: "true"}
      annotations: {node.openshift.io/md5sum: e50be6d238999a157c71d2fefb52c21a}
    status:
      nodeInfo: {kubeletVersion: v1.10.0+b81c8f8}
      conditions:
        - {type: Ready, status: "True", lastTransitionTime: "2018-05-21T08:00:00Z", lastHeartbeatTime: "2018-05-21T08:45:00Z"}
  - apiVersion: v1
    kind: Node
    metadata:
      name: node-1
      labels: {node-role.kubernetes.io/compute: "true"}
    status:
      nodeInfo: {kubeletVersion: v1.10.0+b81c8f8}
      conditions:
        - type: Ready
          status: "False"
          lastTransitionTime: "2018-05-21T08:00:00Z"
          message: "network plugin is not ready: cni config uninitialized"
