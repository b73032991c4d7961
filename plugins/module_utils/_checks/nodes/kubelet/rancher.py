"""The options that k3s or RKE2 starts with on a host, merged as its pkg/configfilearg does, and its kubelet."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from ...._evidence.installers.rancher import Bundle
from ...._formats.arguments import Flag, split_words
from ...._formats.config_files import parse_config
from ...._releases.flags import KUBELET
from ...api import DIRECTORY, Host, probes, require_small, shell_file
from ...common.hosts import units
from ...common.settings.bundles import options_in, passed_on
from ...common.settings.configuration import ConfigFile, Configuration, as_text
from .files import kubelet_file


@dataclass
class Options:
    # The files' and then the unit's, each with the file that holds it. A list gives one for each item.
    flags: list[Flag] = field(default_factory=list)
    # The text of each of those files, with its credentials blanked.
    texts: dict[str, str] = field(default_factory=dict)
    # Why a file does not load.
    problems: dict[str, str] = field(default_factory=dict)
    # Items of a list that a later file has replaced, each with that file.
    replaced: list[tuple[Flag, str]] = field(default_factory=list)
    # The file that holds the unit's command.
    unit: str = ""


def rancher_probes() -> list[str]:
    return [units.functions(), probes.block(shell_file(__file__, "rancher.sh"))]


def options_of(host: Host, bundle: Bundle) -> Options:
    host.require_access("rancher")
    host.children(f"{bundle.config}.d")
    options, sent = Options(), host.sent("rancher file ")
    for path in sorted(path for path in sent if path == bundle.config or path.lower().endswith((".yaml", ".yml"))):
        require_small(path, len(sent[path].encode()))
        _merge(options, path, sent[path])
    unit = host.sent("rancher unit ").get(bundle.kubelet_unit, "")
    for _key, command, path in [setting for setting in units.settings(unit) if setting[0] == "ExecStart"][-1:]:
        options.unit, options.texts[path] = path, unit
        options.flags += options_in(split_words(command), path)
    return options


def bundled_kubelet(host: Host, bundle: Bundle, options: Options) -> Configuration:
    """With the one default that differs from upstream's, and without the files that each start writes anew."""
    flags = next((one.flags for one in passed_on(options.flags, bundle) if one.program == KUBELET), ())
    kubelet = Configuration(KUBELET, flags, origin="kubelet-arg", node=host.name, version=host.version)
    files, states = [ConfigFile(bundle.name, {"failSwapOn": False})], host.said("kubelet_config")
    if (flag := kubelet.flag("--config")) and flag.value in states:
        files.append(kubelet_file(host, flag.value, flag))
    folder = Flag("--config-dir", f"{bundle.data}/agent/etc/kubelet.conf.d", bundle.name)
    generated = (f"{folder.value}/00-{bundle.program}-defaults.conf", f"{folder.value}/10-cli-config.conf")
    for path, state in sorted(states.items()):
        if path.startswith(f"{folder.value}/") and path not in generated and state != DIRECTORY:
            files.append(kubelet_file(host, path, folder))
    return replace(kubelet, files=tuple(files))


def kubelet_in_bundle(host: Host) -> Configuration | None:
    if not isinstance(bundle := host.installer, Bundle):
        return None
    options = options_of(host, bundle)
    return None if options.problems else bundled_kubelet(host, bundle, options)


def _merge(options: Options, path: str, text: str) -> None:
    """The last value of a key counts, unless the key ends in +."""
    options.texts[path] = text
    document, problem = parse_config(text)
    if document is None and problem != "is empty":
        options.problems[path] = problem
    elif not isinstance(document, dict | None):
        options.problems[path] = "is not a mapping of options to their values"
    for key, value in document.items() if isinstance(document, dict) else ():
        name, items = f"--{str(key).removesuffix('+')}", value if isinstance(value, list) else [value]
        if name.endswith("-arg") and any(isinstance(item, dict) for item in items):
            options.problems[path] = f"has an item of {name[2:]} in the form name: value, which must be name=value"
            continue
        flags = [Flag(name, as_text(item), path) for item in items]
        if not str(key).endswith("+"):
            kept = {flag.value for flag in flags}
            options.replaced += [(old, path) for old in options.flags if old.name == name and old.value not in kept]
            options.flags = [old for old in options.flags if old.name != name]
        options.flags += flags
