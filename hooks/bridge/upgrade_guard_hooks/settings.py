"""The variables that the checks read, as the upgrader's Ansible has worked them out for one host."""

import difflib

from ansible.errors import AnsibleError

from .values import native, plain, worked_out

# What the hooks' host checks read of the upgrader's inventory.
UPGRADERS_VARIABLES = (
    "openshift_hostname",
    "openshift_node_group_name",
    "openshift_disable_check",
    "openshift_check_min_host_disk_gb",
    "openshift_certificate_expiry_warning_days",
    "openshift_check_min_host_memory_gb",
    "openshift_master_cluster_hostname",
    "openshift_master_cluster_public_hostname",
    "etcd_data_dir",
    "kubelet_fail_cgroup_v1",
)
_PREFIX = "upgrade_guard_"
_KUBESPRAY = "post_upgrade_hooks"
_OMITTED = "__omit_place_holder__"


def settings_of(hook, task_vars, templar):
    """Our variables, and where they are silent, what the upgrader knows."""

    def template(name):
        # In a mapping, because from ansible-core 2.19 `omit` cannot stand alone.
        return templar.template({name: task_vars[name]}).get(name, _OMITTED)

    names = [name for name in task_vars if name.startswith(_PREFIX) or name in UPGRADERS_VARIABLES]
    values = worked_out(set(names) - {"upgrade_guard_result"}, template)
    given = {name: value for name, value in values.items() if not str(value).startswith(_OMITTED)}
    # Only their names, for the report to point out.
    given.update({native(name): "" for name in task_vars if _has_misspelt_prefix(name)})
    return dict(_known_to_upgrader(hook, given, task_vars, templar), **given)


def _has_misspelt_prefix(name):
    start = native(name)[: len(_PREFIX)].lower()
    return not name.startswith(("_", _PREFIX)) and bool(difflib.get_close_matches(_PREFIX, [start], cutoff=0.8))


def _known_to_upgrader(hook, given, task_vars, templar):
    def known(*path):
        value = task_vars
        try:
            for key in path:
                value = value[key]
            return plain(templar.template(value))
        except (AnsibleError, KeyError, TypeError):
            return None

    if hook == _KUBESPRAY:
        node, target = known("kube_override_hostname"), known("kube_version")
    else:
        node = known("openshift", "node", "nodename") or known("ansible_nodename")
        target = known("openshift_upgrade_target")
    values = {"_upgrade_guard_upgraders_node": node and native(node).lower(), "upgrade_guard_target_version": target}
    if not {"upgrade_guard_api_host", "upgrade_guard_context"} & set(given):
        values["upgrade_guard_kubeconfig"] = known("openshift_kubeconfig_path")
    return {name: value for name, value in values.items() if value}
