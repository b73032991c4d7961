from __future__ import annotations

from ..plugin_utils._actions.cluster import ClusterAction


class ActionModule(ClusterAction):
    module = "cluster_checks"
