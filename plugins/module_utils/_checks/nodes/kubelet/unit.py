"""The kubelet's command line, worked out from its unit as systemd would."""

from __future__ import annotations

import re

from ...._formats.arguments import Flag, flags_with_sources, split_words
from ...._formats.env_systemd import read_environment_file
from ...api import Host, probes, shell_file
from ...common.hosts import units

NODE_CONFIG = "/etc/origin/node/node-config.yaml"


def kubelet_probes() -> list[str]:
    return [probes.read(NODE_CONFIG), units.functions(), probes.block(shell_file(__file__, "unit.sh"))]


def unit_settings(host: Host) -> list[units.Setting]:
    return units.settings(host.sent("kubelet unit").get("", ""))


def command_line(host: Host) -> tuple[Flag, ...] | None:
    """None where there is no kubelet.service."""
    settings = unit_settings(host)
    starts = [(value, source) for key, value, source in settings if key == "ExecStart"]
    if not starts:
        return None
    variables = _variables(host, settings)
    words: list[tuple[str, str]] = []
    for word in split_words(starts[-1][0]):
        if whole := re.fullmatch(r"\$\{?(\w+)\}?", word):
            value, source = variables.get(whole[1], ("", ""))
            words += [(part, source) for part in split_words(value)]
        else:
            words.append((re.sub(r"\$\{(\w+)\}", lambda name: variables.get(name[1], ("",))[0], word), starts[-1][1]))
    return flags_with_sources(words)


def _variables(host: Host, settings: list[units.Setting]) -> dict[str, tuple[str, str]]:
    """Each with its value and file. Environment files win over Environment lines, whatever their order."""
    variables = {}
    for key, value, source in settings:
        for word in split_words(value) if key == "Environment" else ():
            variables[word.partition("=")[0]] = word.partition("=")[2], source
    files = host.sent("kubelet environment ")
    for path in (value.lstrip("-") for key, value, _ in settings if key == "EnvironmentFile"):
        variables |= {name: (value, path) for name, value in read_environment_file(files.get(path, "")).items()}
    return variables
