---
# The steps of kubeadm's manual, one node at a time. LAB_NODES names the nodes, to stop half way.
- name: Upgrade to 1.34
  hosts: "{{ lookup('env', 'LAB_NODES') or 'kube_control_plane,kube_node' }}"
  gather_facts: false
  serial: 1
  vars:
    install: apt-get -qq install --yes --allow-change-held-packages
    apply: kubeadm upgrade apply --yes "$(kubeadm version --output short)"
    upgrade: "{{ apply if inventory_hostname == 'cp1' else 'kubeadm upgrade node' }}"
  tasks:
    # The API server restarts once more with its new kubelet, so what needs it is tried again.
    - name: Upgrade with kubeadm
      ansible.builtin.raw: "{{ install }} kubeadm && {{ upgrade }} {{ lab_preflight }}"
      retries: "{{ 0 if inventory_hostname == 'cp1' else 60 }}"
      changed_when: true

    - name: Drain the node
      ansible.builtin.raw: kubectl drain {{ inventory_hostname }} --ignore-daemonsets --timeout=10m
      delegate_to: cp1
      retries: 60
      changed_when: true

    - name: Upgrade the kubelet
      ansible.builtin.raw: "{{ install }} kubelet kubectl && systemctl daemon-reload && systemctl restart kubelet"
      changed_when: true

    - name: Uncordon the node
      ansible.builtin.raw: kubectl uncordon {{ inventory_hostname }}
      delegate_to: cp1
      retries: 60
      changed_when: true
