"""The kubelet's command line, worked out from its unit as systemd would."""

from __future__ import annotations

import re

from ...._evidence.script import compact
from ...._formats.arguments import Flag, flags_with_sources, split_words
from ...._formats.env_systemd import read_systemd
from ...api import Host, probes
from ...common.hosts import units

NODE_CONFIG = "/etc/origin/node/node-config.yaml"

# Credentials stay behind: those in an environment file, and those of a kubeconfig that --config names by mistake.
_SHELL = compact(r"""
config() {
  ug_look "$1"; ug_say kubelet_config $S "$1"
  ug_open kubelet "$1" || return 0
  head -c $((2 * LIMIT)) <"$P" | grep -avE "(key-data|token|password)\"?:" | ug_send output "kubelet config $1"
}
! ug_has /etc/origin/node || exit
text=$(ug_unit kubelet kubelet.service Environment ExecStart)
printf "%s\n" "$text" | ug_send output "kubelet unit"
set -f
for f in $(printf "%s\n" "$text" | sed -n "s,^EnvironmentFile *= *-*/,/,p"); do
  ug_open kubelet "$f" || continue
  e=$(grep -viE "^[A-Z_]*(secret|password|token|proxy|_key)[A-Z_]*=" "$P")
  printf "%s\n" "$e" | ug_send output "kubelet environment $f"
  text="$text $e"
done
option="--config([-_]dir)?[= ]+.?/[A-Za-z0-9._/@:+-]+"
for f in $(printf "%s\n" "$text" | grep -oE -e "$option" | sed "s,^[^/]*,," | sort -u); do
  config "$f"
  [ $S = directory ] || continue
  set +f; ug_each config "${f%/}" "*.conf"; ug_each config "${f%/}" "*/*.conf"; set -f
done
""")

PROBES = [probes.read(NODE_CONFIG), units.functions(), probes.block(_SHELL)]


def unit_settings(host: Host) -> list[units.Setting]:
    return units.settings(host.sent("kubelet unit").get("", ""))


def command_line(host: Host) -> list[Flag] | None:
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
        # In newer systemd a quoted value may span lines, and Kubespray's does.
        text = re.sub(r'(?m)^(\w+=")([^"]*")', lambda m: m[1] + re.sub(r"\\?\n", " ", m[2]), files.get(path, ""))
        variables |= {name: (value, path) for name, value in read_systemd(text).items()}
    return variables
