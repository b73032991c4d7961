---
all:
  vars:
    upgrade_guard_kubeconfig: "{{ lab_folder }}/kubeconfig"
    # A container has the machine's clock, and no time service of its own.
    upgrade_guard_check_options: {host_clock: {check_sync: false}}
nodes:
  children:
    kube_control_plane:
      hosts:
        cp1:
          ansible_host: 198.51.100.10
      vars:
        lab_images: [pause, coredns, web, kube-proxy, etcd, kube-apiserver, kube-controller-manager, kube-scheduler]
    kube_node:
      hosts:
        w1:
          ansible_host: 198.51.100.11
          lab_images: [pause, coredns, web, kube-proxy]
  vars:
    ansible_connection: ssh
    ansible_user: root
    ansible_ssh_private_key_file: "{{ lab_folder }}/key"
    # No shared connection, which would outlive a node's reboot.
    ansible_ssh_args: >-
      -F /dev/null -o IdentitiesOnly=yes -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null -o LogLevel=ERROR
      -o KexAlgorithms=curve25519-sha256
    ansible_ssh_timeout: 60
    # The machine's kernel, cores and memory are not what a node should have.
    lab_preflight: --ignore-preflight-errors=SystemVerification,NumCPU,Mem
