"""Metrics that Kubernetes stopped serving by default.

The API server's follow kubernetes/apiserver at each release's tag: a metric goes when it is deleted, or when it has
been deprecated long enough for component-base to hide it. The other programs' are from the release notes of 1.36 and
1.37, so their earlier removals are not known.
"""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Metric:
    gone_in: int
    successor: str = ""


_RELOADS = "apiserver_encryption_config_controller_automatic_reload"
_CLAIMS_MADE = "dynamic_resource_allocation_resourceclaim_creates_total"
REMOVED_METRICS = {
    "etcd_object_counts": Metric(23, "apiserver_storage_objects"),
    "apiserver_longrunning_gauge": Metric(24, "apiserver_longrunning_requests"),
    "apiserver_registered_watchers": Metric(24, "apiserver_longrunning_requests"),
    "apiserver_dropped_requests_total": Metric(25, "apiserver_request_total"),
    "etcd_db_total_size_in_bytes": Metric(26, "apiserver_storage_db_total_size_in_bytes"),
    "apiserver_request_slo_duration_seconds": Metric(28, "apiserver_request_sli_duration_seconds"),
    "apiserver_storage_db_total_size_in_bytes": Metric(29, "apiserver_storage_size_bytes"),
    "apiserver_request_body_sizes": Metric(29, "apiserver_request_body_size_bytes"),
    "apiserver_flowcontrol_request_concurrency_limit": Metric(31, "apiserver_flowcontrol_nominal_limit_seats"),
    f"{_RELOADS}_failures_total": Metric(31, f"{_RELOADS}s_total"),
    f"{_RELOADS}_success_total": Metric(31, f"{_RELOADS}s_total"),
    "apiserver_flowcontrol_request_concurrency_in_use": Metric(32, "apiserver_flowcontrol_current_executing_seats"),
    "etcd_bookmark_counts": Metric(36, "etcd_bookmark_total"),
    "volume_operation_total_errors": Metric(36, "volume_operation_errors_total"),
    "apiserver_storage_objects": Metric(37, "apiserver_resource_objects"),
    "apiserver_cache_list_total": Metric(37, "apiserver_storage_list_total"),
    "apiserver_cache_list_fetched_objects_total": Metric(37, "apiserver_storage_list_fetched_objects_total"),
    "apiserver_cache_list_returned_objects_total": Metric(37, "apiserver_storage_list_returned_objects_total"),
    "resourceclaim_controller_creates_total": Metric(37, _CLAIMS_MADE),
    "scheduler_resourceclaim_creates_total": Metric(37, _CLAIMS_MADE),
    "resourceclaim_controller_resource_claims": Metric(37, "dynamic_resource_allocation_resource_claims"),
    "container_cpu_load_average_10s": Metric(37),
    "container_cpu_load_d_average_10s": Metric(37),
    "container_tasks_state": Metric(37),
}
