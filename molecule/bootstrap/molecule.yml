---
# Three control-plane hosts laid out as OpenShift 4.2, whose etcd forms through the SRV record of a real DNS server.
scenario:
  test_sequence: [create, prepare, converge, verify, destroy]
