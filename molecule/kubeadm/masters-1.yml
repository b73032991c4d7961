---
# What inventory.yml lacks for one master: the nodes reach it at its own address.
nodes:
  vars:
    lab_endpoint: ""
