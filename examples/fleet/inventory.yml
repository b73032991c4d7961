---
# ansible-playbook upgrade_guard.cluster.fleet -i inventory.yml -e upgrade_guard_phase=pre
all:
  vars:
    upgrade_guard_kubeconfig: "{{ inventory_dir }}/kubeconfigs/{{ inventory_hostname }}"
  children:
    production:
      hosts:
        east:
        west:
    staging:
      vars:
        upgrade_guard_fail_on: [error]
      hosts:
        # A site that the controller cannot reach, and that sends archives.
        remote-site:
          upgrade_guard_source: "{{ inventory_dir }}/remote-site.tar.gz"
