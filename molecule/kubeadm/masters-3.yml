---
# What inventory.yml lacks for three masters, which the nodes reach through the balancer.
nodes:
  vars:
    lab_endpoint: 198.51.100.1:6443
kube_control_plane:
  hosts:
    cp2: {ansible_host: 198.51.100.12}
    cp3: {ansible_host: 198.51.100.13}
