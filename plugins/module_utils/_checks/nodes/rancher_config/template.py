"""A template for containerd that names the folder of one release, as a copy of the rendered config.toml does."""

from __future__ import annotations

from dataclasses import replace

from ...._evidence.installers.rancher import Bundle
from ...api import ABSENT, FAIL, WARN, Advice, Code, Effect, Events, Finding, Host, Part, Place, Ref, by_hand, edit_file
from ...api import probes, shell_file
from ...common.hosts.basics import host_finding
from .fixes import restart

STALE_TEMPLATE = Code(
    "stale_template",
    "containerd's template names the folder of one release, so after an upgrade pods get the old release's network "
    "plugins or runtime. It fails if that folder is gone.",
    [Effect.NETWORK_DOWN],
    severity=[FAIL, WARN],
    fix="Name the link that follows each release, or start the template from the base template. Restart the unit.",
)
# k3s names a release's folder by a hash, and RKE2 by its version.
_K3S, _RKE2 = "[0-9a-f]{64}", "v[0-9.]+-[a-z0-9.-]*rke2r[0-9]+-[0-9a-f]+"
# data/current and bin are links to the release that runs.
_FOLLOW = (f"s,/data/{_K3S},/data/current,g", f"s,/data/{_RKE2}/bin,/bin,g")


def template_probe() -> str:
    return probes.block(shell_file(__file__, "template.sh"), RELEASE=f"({_K3S}|{_RKE2})")


def template(host: Host, bundle: Bundle) -> Events:
    folders = host.said("release_folder")
    for path, sort in host.said("template").items():
        if folders:
            yield _stale(host, bundle, path, folders)
        elif sort == "copied":
            yield Advice(
                f"{path} has no variable, so containerd gets none of a new release's settings. "
                'Start it with {{ template "base" . }}, and keep only your additions.'
            )


def _stale(host: Host, bundle: Bundle, path: str, folders: dict[str, str]) -> Finding:
    links = [target for target in host.said("present_release").values() if target]
    # A capture need not hold the programs' folders.
    gone = [folder for folder, state in folders.items() if state == ABSENT and host.running]
    old = [folder for folder in folders if links and not any(folder.rpartition("/")[2] in link for link in links)]
    folder = [*gone, *old, *folders][0]
    if gone:
        consequence = "which is gone, so containerd cannot find what new pods need there."
    elif old:
        consequence = "which is an earlier release's. Pods fail once its plugins do not suit the new network settings."
    else:
        consequence = "which holds one release's programs. After an upgrade, containerd keeps using the old ones."
    fix = (
        edit_file(path, *_FOLLOW, on=Place.HOST, purpose="Name the link that follows each release.")
        + by_hand("If a network add-on put plugins of its own into that folder, restart its pod here afterwards.")
        + restart(bundle)
    )
    message = f"{path} names {folder}, {consequence}"
    finding = host_finding(host, STALE_TEMPLATE, FAIL if gone else WARN, path, message, fix)
    affects = {Ref.node(host.name), Ref.part(Part.NETWORK_PLUGIN, host.name)} if gone or old else set()
    return replace(finding, affects=affects, shared_fault="template")
