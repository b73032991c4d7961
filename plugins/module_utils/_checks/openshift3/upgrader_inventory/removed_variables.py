"""The inventory variables at the sight of which openshift-ansible stops, each with its successor if it has one.

From REMOVED_VARIABLES in sanity_checks.py, and the role openshift_sanitize_inventory, of release-3.10 and release-3.11.
"""

from __future__ import annotations

from ...common.openshift.openshift_ansible import V310, V311


def _images(components: str, *endings: str) -> dict[str, str]:
    """A prefix and a version gave way to one whole image name."""
    names = [f"openshift_{component}" for component in components.split()]
    return {f"{name}_{ending}": f"{name}_image" for name in names for ending in endings}


def _unhosted(stem: str, settings: str, **renamed: str) -> dict[str, str]:
    """These lost the word hosted, and some changed their ending too."""
    endings = {setting: setting for setting in settings.split()} | renamed
    return {f"openshift_hosted_{stem}_{old}": f"openshift_{stem}_{new}" for old, new in endings.items()}


_BOTH = {
    "openshift_hostname": "openshift_kubelet_name_override",
    "openshift_set_node_ip": "",
    "openshift_master_extensions": "",
    "openshift_master_extension_scripts": "openshift_web_console_extension_script_urls",
    "openshift_master_extension_stylesheets": "openshift_web_console_extension_stylesheet_urls",
    **_images("cockpit_deployer", "prefix", "basename", "version"),
}
_GLUSTER = " ".join(
    f"storage_glusterfs{use}{part}" for use in ("", "_registry") for part in ("", "_block", "_s3", "_heketi")
)
GLUSTER_IMAGES = tuple(_images(_GLUSTER, "version").values())
_310 = {
    **_images(
        "grafana_proxy descheduler logging_curator logging_elasticsearch logging_elasticsearch_proxy logging_fluentd "
        "logging_kibana logging_kibana_proxy logging_mux prometheus prometheus_proxy prometheus_alertbuffer "
        "prometheus_node_exporter",
        "image_prefix",
        "image_version",
    ),
    **_images(f"docker_gc {_GLUSTER}", "version"),
    **_images("web_console", "prefix", "version", "image_name"),
    **dict.fromkeys(("openshift_metrics_image_prefix", "openshift_metrics_image_version"), "oreg_url"),
    # The misspellings are upstream's, so the right spellings pass.
    **_images("logging", "image_prefix", "image_verion"),
    **_images("prometheus_alertmanager", "image_version"),
    "openshift_prometheus_altermanager_image_prefix": "openshift_prometheus_alertmanager_image",
}
_STORAGE = "storage_kind storage_host storage_labels storage_volume_size"
_311 = {
    "openshift_node_labels": "labels in openshift_node_groups",
    "openshift_node_kubelet_args": "edits in openshift_node_groups",
    "oreg_url_master": "oreg_url",
    "oreg_url_node": "oreg_url",
    "oreg_auth_credentials_replace": "",
    "logging_ops_hostname": "openshift_logging_kibana_ops_hostname",
    **_unhosted("loggingops", _STORAGE),
    **_unhosted(
        "logging",
        f"{_STORAGE} storage_access_modes image_pull_secret master_public_url kibana_nodeselector "
        "kibana_ops_nodeselector curator_nodeselector curator_ops_nodeselector",
        deploy="install_logging",
        deployer_prefix="image_prefix",
        deployer_version="image_version",
        hostname="kibana_hostname",
        ops_hostname="kibana_ops_hostname",
        enable_ops_cluster="use_ops",
        journal_source="fluentd_journal_source",
        journal_read_from_head="fluentd_journal_read_from_head",
        fluentd_nodeselector_label="fluentd_nodeselector",
        elasticsearch_pvc_prefix="es_pvc_prefix",
        elasticsearch_cluster_size="es_cluster_size",
        elasticsearch_ops_cluster_size="es_ops_cluster_size",
        elasticsearch_instance_ram="es_memory_limit",
        elasticsearch_ops_instance_ram="es_ops_memory_limit",
        elasticsearch_nodeselector="es_nodeselector",
        elasticsearch_ops_nodeselector="es_ops_nodeselector",
    ),
    **_unhosted(
        "metrics",
        f"{_STORAGE} storage_access_modes storage_nfs_directory storage_volume_name",
        deploy="install_metrics",
        deployer_prefix="image_prefix",
        deployer_version="image_version",
        public_url="hawkular_hostname",
    ),
}
REMOVED = {V310: _BOTH | _310, V311: _BOTH | _311}
