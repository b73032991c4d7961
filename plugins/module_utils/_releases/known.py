"""How far ahead all of the tables reach. Beyond that, the runner makes a check that asks them `unknown`."""

from __future__ import annotations

from . import api_removals, etcd, feature_gates, flags, kubeadm, nodes, volumes

KNOWN_THROUGH = min(
    table.KNOWN_THROUGH for table in (api_removals, etcd, feature_gates, flags, kubeadm, nodes, volumes)
)
