---
# The node groups. Here both have the same configuration.
apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: ConfigMap
    metadata: {name: node-config-master, namespace: openshift-node}
    data: &data
      node-config.yaml: |
        kind: NodeConfig
        apiVersion: v1
        dnsRecursiveResolvConf: /etc/origin/node/resolv.conf
        kubeletArguments:
          cloud-config: [/etc/origin/cloudprovider/aws.conf]
          cloud-provider: [aws]
        masterKubeConfig: node.kubeconfig
        servingInfo:
          bindAddress: 0.0.0.0:10250
          clientCA: client-ca.crt
  - apiVersion: v1
    kind: ConfigMap
    metadata: {name: node-config-compute, namespace: openshift-node}
    data: *data
