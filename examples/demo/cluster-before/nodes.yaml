---
# Two nodes of 3.9.
apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: Node
    metadata:
      name: master-1
      labels: {node-role.kubernetes.io/master: "true"}
    status:
      nodeInfo: {kubeletVersion: v1.9.1+a0ce1bc657}
      conditions:
        - {type: Ready, status: "True", lastTransitionTime: "2018-05-21T06:00:00Z", lastHeartbeatTime: "2018-05-21T06:00:00Z"}
  - apiVersion: v1
    kind: Node
    metadata:
      name: node-1
      labels: {node-role.kubernetes.io/compute: "true"}
    status:
      nodeInfo: {kubeletVersion: v1.9.1+a0ce1bc657}
      conditions:
        - {type: Ready, status: "True", lastTransitionTime: "2018-05-21T06:00:00Z", lastHeartbeatTime: "2018-05-21T06:00:00Z"}
