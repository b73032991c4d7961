---
- name: Serve DNS and make etcd's authority
  hosts: dns
  gather_facts: false
  tasks:
    - name: Set up the network
      ansible.builtin.raw: /scenario/lab network
      changed_when: true

- name: Form etcd
  hosts: masters
  gather_facts: false
  tasks:
    - name: Install the control-plane hosts
      ansible.builtin.raw: /scenario/lab install
      changed_when: true
