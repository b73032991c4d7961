---
# Name this file in openshift_node_upgrade_post_hook. Your tasks may come before the checks, after them, or both.
- name: Check this node
  include_tasks: "{{ guard_hooks }}/openshift_node_upgrade_post_hook.yml" # noqa: fqcn[action-core] For Ansible 2.7.

- name: Put the node back into the load balancer, now that it has passed
  debug: # noqa: fqcn[action-core] For Ansible 2.7.
    msg: "{{ inventory_hostname }} is back in service."
