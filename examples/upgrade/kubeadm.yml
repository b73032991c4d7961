---
# A rolling upgrade of a kubeadm cluster, which stops at the first bad node. Run it again to carry on.
#   ansible-playbook -i hosts --become kubeadm.yml -e upgrade_guard_target_version=1.34.3
# The inventory has the groups kube_control_plane and kube_node. See docs/node-gates.md.
- name: Check before the upgrade
  ansible.builtin.import_playbook: upgrade_guard.cluster.pre_upgrade

# Ansible keeps this order, so the first master, which upgrades the cluster's own settings, comes first.
- name: Upgrade the masters, and then the workers
  hosts: kube_control_plane:kube_node
  gather_facts: false
  serial: 1
  any_errors_fatal: true
  vars:
    kubeadm_first_master: "{{ groups.kube_control_plane[0] }}"
    kubeadm_kubectl: kubectl --kubeconfig /etc/kubernetes/admin.conf
    # The latest report knows which Node each host is.
    kubeadm_node: >-
      {{ upgrade_guard_result.hosts | selectattr('name', 'eq', inventory_hostname) | map(attribute='node') | first }}
  tasks:
    - name: Require a whole release
      ansible.builtin.assert:
        that: upgrade_guard_target_version | default('') | string is match('^[0-9]+[.][0-9]+[.][0-9]+$')
        fail_msg: Set upgrade_guard_target_version to a whole release, such as 1.34.3.
        quiet: true

    - name: Upgrade the node, unless an earlier run has
      ansible.builtin.include_tasks: kubeadm_node.yml
      when: inventory_hostname not in query('upgrade_guard.cluster.done_hosts')

    # Also one that is done, since a run may have ended just after its gate.
    - name: Uncordon the node
      ansible.builtin.raw: "{{ kubeadm_kubectl }} uncordon {{ kubeadm_node | quote }}"
      delegate_to: "{{ kubeadm_first_master }}"
      retries: 12
      changed_when: true

- name: Check that the upgrade finished
  ansible.builtin.import_playbook: upgrade_guard.cluster.post_upgrade
  vars:
    upgrade_guard_wait_timeout: 600
