---
masters:
  hosts:
    master-1:
nodes:
  hosts:
    master-1:
      openshift_node_group_name: node-config-master
      install_steps: master
      upgrade_steps: upgrade sync
    node-1:
      openshift_node_group_name: node-config-compute
      install_steps: node
      upgrade_steps: upgrade stall
  vars:
    lab_volumes: ["{{ lookup('env', 'MOLECULE_PROJECT_DIRECTORY') }}/examples/demo:/demo:ro"]
    expected:
      pre_upgrade: []
      post_upgrade: ["node_config:config_missing:node-1:/etc/origin/node/node-config.yaml"]
