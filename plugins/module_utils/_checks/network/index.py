"""Checks of what can be broken while every pod is Ready: Services, DNS and the pod network."""

from __future__ import annotations

from ..api import Check
from .cluster_dns.check import cluster_dns
from .host_forwarding import host_forwarding
from .service_endpoints import service_endpoints

CHECKS: tuple[Check, ...] = (service_endpoints, host_forwarding, cluster_dns)
