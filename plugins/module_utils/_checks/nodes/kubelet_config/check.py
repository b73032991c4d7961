"""The kubelet's configuration: that it loads, that the target accepts it, and that the upgrade kept it."""

from __future__ import annotations

import contextlib

from ...._formats.documents import decode_text, load_documents
from ...._releases.flags import KUBELET
from ...api import FAIL, KUBERNETES, MASTER, NODE, OPENSHIFT3, POST, Events, Examined, Finding, Gap, Host, Moment
from ...api import NotApplicable, NotCarried, Observe, Option, Part, Ref, Run, Unreadable, command, dig, host_check
from ...common.hosts.basics import RESTART_PATIENCE
from ...common.remedies import steps
from ...common.settings.refusals import REFUSED_GATE, REMOVED_FLAG, REMOVED_FLAGS
from ..kubelet.codes import CONFIG_INVALID, CONFIG_MISSING, SETTINGS_LOST
from ..kubelet.files import ConfigFile, Kubelet, kubelet_of
from ..kubelet.settings import Settings, flattened, kept_value, lost_settings, setting_name
from ..kubelet.unit import NODE_CONFIG, PROBES
from .refusals import refused_settings


@host_check(
    codes=[CONFIG_MISSING, CONFIG_INVALID, REMOVED_FLAG, REFUSED_GATE, SETTINGS_LOST],
    options={"ignore_settings": Option(list, (), "Settings, such as maxPods, that were changed on purpose.")},
    roles=(MASTER, NODE),
    probes=lambda run: PROBES,
    remember=True,
    moments=[Moment.AFTER_NODE],
)
def kubelet_config(host: Host, run: Run) -> Events:
    """The kubelet's configuration loads, has no flag or gate that the target refuses, and has lost no setting."""
    if host.platform == OPENSHIFT3:
        settings = _node_arguments(host)
    else:
        kubelet = kubelet_of(host)
        if kubelet is None and host.installer.bundled:
            raise NotApplicable(f"{host.installer.name} runs the kubelet, and component_flags reads its arguments.")
        if kubelet is None:
            raise NotCarried("No kubelet.service was found, so the kubelet's flags are not known.", "Check by hand.")
        # OpenShift 4 replaces the unit along with the kubelet.
        if host.platform == KUBERNETES:
            yield from refused_settings(host, run, kubelet)
        for flag in kubelet.unread:
            reason = f"The kubelet's {flag.name} in {flag.source} is not a plain absolute path."
            yield Gap(reason, "Check that file by hand.")
        yield from (_cannot_load(host, file) for file in kubelet.files if file.problem)
        if not kubelet.loads:
            return
        settings = _settings(kubelet)
    yield Examined(1)
    yield Observe(settings)
    if run.phase == POST:
        yield from lost_settings(host, run, settings)


def _settings(kubelet: Kubelet) -> Settings:
    flags = (flag for flag in kubelet.flags if flag.name not in REMOVED_FLAGS[KUBELET])
    from_files = {name: value for file in kubelet.files for name, value in flattened(file.document)}
    return from_files | {setting_name(flag.name): kept_value(flag.value) for flag in flags}


def _node_arguments(host: Host) -> Settings:
    content, document = host.file(NODE_CONFIG) or b"", None
    with contextlib.suppress(Unreadable):
        documents = load_documents(decode_text(content, NODE_CONFIG), NODE_CONFIG)
        document = next((one for one in documents if dig(one, "kind") == "NodeConfig"), None)
    if document is None:
        raise NotApplicable(f"{NODE_CONFIG} is absent or does not parse, which is for node_config to judge.")
    arguments = document.get("kubeletArguments")
    return {
        setting_name(str(name)): kept_value(values[0] if isinstance(values, list) and len(values) == 1 else None)
        for name, values in (arguments.items() if isinstance(arguments, dict) else ())
    }


def _cannot_load(host: Host, file: ConfigFile) -> Finding:
    role = "as its configuration" if file.flag.name == "--config" else "with --config-dir"
    return Finding(
        CONFIG_MISSING if file.missing else CONFIG_INVALID,
        status=FAIL,
        subject=host.subject(file.path),
        message=f"{file.path}, which {file.flag.source} gives the kubelet {role}, {file.problem}. The kubelet cannot start.",
        fix=_restore(host, file),
        details={"nodes": [host.hostname]},
        patience=RESTART_PATIENCE,
        affects={Ref.part(Part.KUBELET, host.name)},
    )


def _restore(host: Host, file: ConfigFile) -> str:
    if file.flag.name == "--config-dir":
        if file.path == file.flag.value:
            return f"{command('mkdir', '-p', file.path)}\nsystemctl restart kubelet"
        return steps("Correct the file, or move it out of the folder. Then:", "systemctl restart kubelet")
    if host.installer.reads_stored_config and file.path == "/var/lib/kubelet/config.yaml":
        advice = "Correct the file. Or write it anew from the cluster's configuration, which drops local edits:"
        return steps(advice, "kubeadm upgrade node phase kubelet-config", "systemctl restart kubelet")
    if host.installer.writes_from_inventory:
        return host.installer.change(Part.KUBELET, "Correct the settings", in_file=True)
    return f"Copy {file.path} from a healthy node of the same pool, then restart the kubelet."
