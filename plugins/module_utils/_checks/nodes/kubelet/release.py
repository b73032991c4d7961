"""Which kubelet a host's settings must suit: the one that is installed, or the one that the upgrade brings."""

from __future__ import annotations

from dataclasses import dataclass

from ...api import FAIL, WARN, Host, Part, Ref, Run, Status, Version, stays_behind
from ...common.hosts.basics import is_about_to_be_upgraded
from ...common.target.forecasts import minor_ahead
from ...common.target.versions import assumption, severity


@dataclass(frozen=True)
class Release:
    version: Version
    installed: bool
    # The status of what it refuses.
    status: Status
    # Whether it comes on a provider's new node, whose settings are not this one's.
    replaced: bool = False
    # A sentence for its findings, if nobody named this release.
    assumption: str = ""

    def affects(self, host: Host, subject: Ref) -> set[Ref]:
        """What only the next kubelet refuses has stopped nothing yet."""
        return {Ref.part(Part.KUBELET, host.name) if self.installed else subject}


def releases(host: Host, run: Run) -> list[Release]:
    """Those that are known, the installed one first."""
    upgrading = is_about_to_be_upgraded(host, run)
    installed = host.version or (None if upgrading or stays_behind(host, run) else run.target)
    found = [Release(installed, True, FAIL)] if installed else []
    if upgrading and run.target and minor_ahead(run):
        status = WARN if host.installer.replaces_nodes and not host.installer.managed else severity(run)
        found.append(Release(run.target, False, status, host.installer.managed, assumption(run)))
    return [release for release in found if release.version.major == 1]


def first_release_since(since: int, host: Host, run: Run) -> Release | None:
    """The first kubelet of that minor or a later one to run with this host's settings."""
    return next((one for one in releases(host, run) if one.version.minor >= since and not one.replaced), None)
