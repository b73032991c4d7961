"""The kubelet's configuration: that it loads, that the target accepts it, and that the upgrade kept it."""

from __future__ import annotations

from typing import Any

from ..._engine.check import KUBERNETES, MASTER, NODE, OPENSHIFT3, POST, Option, Run, host_check
from ..._engine.errors import NotApplicable, NotCarried
from ..._engine.findings import FAIL, WARN, Events, Examined, Finding, Gap, Observe
from ..._engine.target import NEXT_MINOR
from ..._formats.text import command
from ..._formats.versions import kubernetes_series
from ..._host.evidence import ABSENT, DIRECTORY, Host
from ..._host.identity import stays_behind
from .common import RESTART_PATIENCE, is_about_to_be_upgraded
from .kubelet_flags import KUBEADM_FLAGS, KUBEADM_REMOVES, REMOVED_IN
from .kubelet_settings import Settings, flattened, kept_value, lost_settings, setting_name
from .kubelet_unit import NODE_CONFIG, PROBES, Flag, command_line


@host_check(
    codes={
        "config_missing": "The file that the kubelet's unit names does not exist.",
        "config_invalid": "That file is not a KubeletConfiguration.",
        "removed_flag": "The kubelet is given a flag that the target release refuses.",
        "settings_lost": "Settings from before the upgrade are gone or have changed.",
    },
    options={"ignore_settings": Option(list, (), "Settings, such as maxPods, that were changed on purpose.")},
    roles=(MASTER, NODE),
    probes=lambda run: PROBES,
    remember=True,
)
def kubelet_config(host: Host, run: Run) -> Events:
    """The kubelet's configuration loads, has no flag that the target removes, and has lost no setting."""
    host.require_access("kubelet")
    settings: Settings = {}
    if host.platform == OPENSHIFT3:
        settings = _node_arguments(host)
    else:
        flags = command_line(host)
        if flags is None:
            raise NotCarried("No kubelet.service was found, so the kubelet's flags are not known.", "Check by hand.")
        # OpenShift 4 replaces the unit along with the kubelet.
        if host.platform == KUBERNETES:
            yield from _removed_flags(host, run, flags)
        config = next((flag for flag in reversed(flags) if flag.name == "--config"), None)
        problems = list(_load_config(host, config, settings)) if config else []
        if problems:
            yield from problems
            return
        settings |= {setting_name(flag.name): kept_value(flag.value) for flag in flags if flag.name not in REMOVED_IN}
    yield Examined(1)
    yield Observe(settings)
    if run.phase == POST:
        yield from lost_settings(host, run, settings)


def _parse(text: str) -> tuple[Any, str]:
    """The document, or why there is none. The parser's own words would quote the file."""
    import yaml

    try:
        return next(yaml.safe_load_all(text), None), ""
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        return None, "is not valid YAML" + (f" near line {mark.line + 1}" if mark else "")


def _node_arguments(host: Host) -> Settings:
    document, _ = _parse(host.sent("kubelet config ").get(NODE_CONFIG, ""))
    if not isinstance(document, dict):
        raise NotApplicable(f"{NODE_CONFIG} is absent or does not parse, which is for node_config to judge.")
    arguments = document.get("kubeletArguments")
    return {
        setting_name(str(name)): kept_value(values[0] if isinstance(values, list) and len(values) == 1 else None)
        for name, values in (arguments.items() if isinstance(arguments, dict) else ())
    }


def _load_config(host: Host, flag: Flag, settings: Settings) -> Events:
    path, state = flag.value, host.said("kubelet_config").get(flag.value)
    if state is None:
        yield Gap(f"The kubelet's --config in {flag.source} is not a plain absolute path.", "Check that file by hand.")
        return
    document, problem = _parse(host.sent("kubelet config ").get(path, ""))
    if isinstance(document, dict) and document.get("kind") == "KubeletConfiguration":
        settings.update(flattened(document))
        return
    if state in (ABSENT, DIRECTORY):
        code, problem = "config_missing", "does not exist" if state == ABSENT else "is a folder"
    else:
        code, problem = "config_invalid", problem or ("is not a KubeletConfiguration" if document else "is empty")
    yield Finding(
        code,
        FAIL,
        host.subject(path),
        f"{path}, which {flag.source} gives the kubelet as its configuration, {problem}. The kubelet cannot start.",
        f"# On {host.name}:\nkubeadm upgrade node phase kubelet-config\nsystemctl restart kubelet"
        if host.platform == KUBERNETES
        else f"Copy {path} from a healthy node of the same pool, then restart the kubelet.",
        {"nodes": [host.hostname]},
        patience=RESTART_PATIENCE,
    )


def _removed_flags(host: Host, run: Run, flags: list[Flag]) -> Events:
    # Unless an upgrade is ahead of this host, what counts is the kubelet that is installed.
    upgrading = is_about_to_be_upgraded(host, run)
    version = run.target if upgrading else host.version or (None if stays_behind(host, run) else run.target)
    for flag in {(flag.name, flag.source): flag for flag in flags if flag.name in REMOVED_IN}.values():
        if upgrading and flag.source == KUBEADM_FLAGS and flag.name in KUBEADM_REMOVES:
            continue
        removed = REMOVED_IN[flag.name]
        if version is None:
            yield Gap(
                f"The kubelet has {flag.name}, which 1.{removed[1]} refuses, and its next version is not known.",
                "Set upgrade_guard_target_version, in quotes.",
            )
        elif kubernetes_series(version) >= removed:
            yield Finding(
                "removed_flag",
                WARN if upgrading and run.target_origin == NEXT_MINOR else FAIL,
                host.subject(f"{flag.source}:{flag.name}"),
                f"{flag.source} gives the kubelet {flag.name}. Kubelet {version} has no such flag, and will not start.",
                f"# On {host.name}: take {flag.name} out of the lines shown, then reload.\n"
                f"{command('grep', '-n', '-e', flag.name, flag.source)}\nsystemctl daemon-reload",
                {"nodes": [host.hostname], "flag": flag.name, "removed_in": f"1.{removed[1]}"},
            )
