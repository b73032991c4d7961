"""What the checks that look ahead to the target release share."""

from __future__ import annotations

from ...._releases import etcd
from ...api import PRE, Installer, Run


def minor_ahead(run: Run) -> int:
    """The Kubernetes minor that the upgrade is yet to bring, or 0."""
    minor = run.target.minor if run.phase == PRE and run.target and run.target.major == 1 else 0
    run.forecasts.add(minor)
    return minor


def etcd_minor_ahead(run: Run, installer: Installer) -> int:
    """The minor of etcd 3 that comes with it, or 0 where that is not known."""
    return etcd.etcd_minor(installer.etcd_minors, minor_ahead(run))


def minor_ahead_of(program: str, run: Run, installer: Installer) -> int:
    """In the numbering that `refusals` takes for the program."""
    return etcd_minor_ahead(run, installer) if program == "etcd" else minor_ahead(run)
