"""Every built-in check. The imports are explicit because Ansible ships only what a module imports."""

from __future__ import annotations

from .._engine.check import Check
from .bootstrap.index import CHECKS as BOOTSTRAP
from .core.index import CHECKS as CORE
from .hosts.index import CHECKS as HOSTS
from .kubernetes.index import CHECKS as KUBERNETES
from .openshift.index import CHECKS as OPENSHIFT
from .openshift3_hosts.index import CHECKS as OPENSHIFT3_HOSTS

# A wait shows the first finding in this order, so the update itself comes before its pods.
CHECKS: tuple[Check, ...] = (*OPENSHIFT3_HOSTS, *HOSTS, *OPENSHIFT, *CORE, *KUBERNETES, *BOOTSTRAP)
BY_ID = {check.id: check for check in CHECKS}
