---
# One node's part of kubeadm.yml. Each step can be repeated, and none needs Python on the node.
- name: Ask whether the node may go down
  ansible.builtin.include_role:
    name: upgrade_guard.cluster.pre_node

- name: Upgrade the node
  vars:
    kubeadm_release: "{{ upgrade_guard_target_version }}"
    kubeadm_log: "{{ upgrade_guard_result.files | first | dirname }}/kubeadm.log"
    # pkgs.k8s.io has a repository for each minor.
    kubeadm_functions: |
      set -e
      install_held() {
        for list in /etc/apt/sources.list.d/kubernetes.list /etc/yum.repos.d/kubernetes.repo; do
          [ ! -f "$list" ] || sed -i 's|\(core:/stable:/v\)[0-9.]*|\1{{ kubeadm_release | splitext | first }}|' "$list"
        done
        if command -v apt-get >/dev/null; then
          apt-get -qq update
          for name; do apt-get -qq install --yes --allow-change-held-packages "$name={{ kubeadm_release }}-*"; done
          apt-mark hold "$@"
        else
          for name; do dnf install --assumeyes --setopt=disable_excludes=kubernetes "$name-{{ kubeadm_release }}-*"; done
        fi
      }
  block:
    # Before the drain, so that a missing package costs nothing.
    - name: Install kubeadm
      ansible.builtin.raw: |
        {{ kubeadm_functions }}
        install_held kubeadm
      changed_when: true

    - name: Drain the node
      ansible.builtin.raw: >-
        {{ kubeadm_kubectl }} drain {{ kubeadm_node | quote }} --ignore-daemonsets --timeout=10m
        {{ kubeadm_drain_options | default('') }}
      delegate_to: "{{ kubeadm_first_master }}"
      changed_when: true

    - name: Upgrade with kubeadm
      ansible.builtin.raw: >-
        kubeadm upgrade {{ 'apply --yes v' ~ kubeadm_release if inventory_hostname == kubeadm_first_master else 'node' }}
        {{ kubeadm_upgrade_options | default('') }} 2>&1
      register: kubeadm_upgrade
      changed_when: true

    - name: Upgrade the kubelet
      ansible.builtin.raw: |
        {{ kubeadm_functions }}
        install_held kubelet kubectl
        systemctl daemon-reload
        systemctl restart kubelet
      changed_when: true
  rescue:
    - name: Say how far the upgrade has come
      ansible.builtin.fail:
        msg: >-
          The upgrade stops at {{ inventory_hostname }}, where a step failed. Mend what it says above, and run this again.
          Done: {{ upgrade_guard_result.nodes.done | join(', ') or 'none' }}. Failed: {{ inventory_hostname }}.
          Untouched: {{ upgrade_guard_result.nodes.untouched | join(', ') or 'none' }}.
          {% if kubeadm_upgrade.failed | default(false) %}To find the cause, run upgrade_guard.cluster.diagnose with
          -e upgrade_guard_upgrader_log={{ kubeadm_log }}{% endif %}
  always:
    - name: Keep kubeadm's output beside the node's reports
      ansible.builtin.copy:
        content: "{{ kubeadm_upgrade.stdout }}"
        dest: "{{ kubeadm_log }}"
        mode: "0600"
      delegate_to: localhost
      vars:
        ansible_become: false
      when: kubeadm_upgrade.stdout is defined

- name: Ask whether the node is really back
  ansible.builtin.include_role:
    name: upgrade_guard.cluster.post_node
