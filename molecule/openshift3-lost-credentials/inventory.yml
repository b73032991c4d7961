---
masters:
  hosts:
    master-1:
nodes:
  hosts:
    master-1:
      openshift_node_group_name: node-config-master
      install_steps: master rotate
      upgrade_steps: upgrade sync
    node-1:
      openshift_node_group_name: node-config-compute
      install_steps: node
      upgrade_steps: upgrade sync
  vars:
    lab_volumes: ["{{ lookup('env', 'MOLECULE_PROJECT_DIRECTORY') }}/examples/demo:/demo:ro"]
    expected:
      pre_upgrade: ["sysconfig_credentials:files_disagree:master-1:/etc/sysconfig/atomic-openshift-master-controllers"]
      post_upgrade: ["sysconfig_credentials:credentials_differ:master-1:/etc/origin/master/master.env"]
