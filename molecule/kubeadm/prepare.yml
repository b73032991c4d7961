---
- name: Install Kubernetes 1.33
  hosts: nodes
  gather_facts: false
  tasks:
    - name: Wait for sshd
      ansible.builtin.wait_for:
        host: "{{ hostvars[inventory_hostname].ansible_host }}"
        port: 22
      delegate_to: localhost

    - name: Install 1.33, and offer the packages and images of 1.34
      ansible.builtin.raw: |
        set -e
        lab-release 1.33 {{ lab_images | join(' ') }}
        apt-get -qq install kubeadm kubelet kubectl
        apt-mark hold kubeadm kubelet kubectl
        systemctl enable kubelet
        lab-release 1.34 {{ lab_images | join(' ') }}
      changed_when: true

- name: Form the cluster
  hosts: cp1
  gather_facts: false
  tasks:
    - name: Start the control plane
      ansible.builtin.raw: |
        set -e
        sed -i "s/VERSION/$(kubeadm version --output short)/; s/ENDPOINT/'{{ lab_endpoint }}'/" /etc/lab/kubeadm.yaml
        kubeadm init --config /etc/lab/kubeadm.yaml {{ lab_preflight }}
        install -D -m 600 /etc/kubernetes/admin.conf ~/.kube/config
        kubectl taint node cp1 node-role.kubernetes.io/control-plane-
      changed_when: true

    - name: Ask how to join
      ansible.builtin.raw: kubeadm token create --print-join-command
      register: join
      changed_when: true

    - name: Join the worker
      ansible.builtin.raw: "{{ join.stdout | trim }} {{ lab_preflight }}"
      delegate_to: w1
      changed_when: true

    - name: Join the other masters
      when: groups.kube_control_plane | length > 1
      block:
        - name: Share the certificates
          ansible.builtin.raw: kubeadm init phase upload-certs --upload-certs --config /etc/lab/kubeadm.yaml
          register: shared
          changed_when: true

        # One at a time, since etcd takes one learner, and in this order each node gets the pods' range that it has.
        - name: Join a master
          ansible.builtin.raw: |
            set -e
            {{ join.stdout | trim }} --control-plane --certificate-key {{ shared.stdout_lines[-1] }} {{ lab_preflight }}
            install -D -m 600 /etc/kubernetes/admin.conf ~/.kube/config
          delegate_to: "{{ item }}"
          loop: "{{ groups.kube_control_plane[1:] }}"
          changed_when: true

    - name: Start an application, and wait for everything
      ansible.builtin.raw: |
        set -e
        kubectl wait --for=condition=Ready nodes --all --timeout=10m
        kubectl apply --filename /etc/lab/shop.yaml
        kubectl --namespace shop rollout status deployment/web --timeout=10m
        kubectl --namespace kube-system rollout status deployment/coredns daemonset/kube-proxy --timeout=10m
        kubectl --namespace kube-system wait --for=condition=Ready pods --all --timeout=10m
      changed_when: true

    - name: Take kubeadm's admin login
      ansible.builtin.copy:
        src: "{{ lab_folder }}/nodes/cp1/etc/kubernetes/admin.conf"
        dest: "{{ upgrade_guard_kubeconfig }}"
        mode: "0600"
      delegate_to: localhost
