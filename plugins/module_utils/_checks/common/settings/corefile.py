"""The fix for a word in the Corefile that CoreDNS does not know."""

from __future__ import annotations

from collections.abc import Sequence

from ...._releases.coredns import PLUGINS, REMOVED_PLUGINS
from ...api import Fix, Ref, as_choice, by_hand, edit_config_map, listed, literal, meant
from ..pods.repairs import restart

# The options that Kubernetes' installers put in a Corefile.
_OPTIONS = ("fallthrough", "lameduck", "max_concurrent", "pods", "ttl")
# The kubernetes plugin dropped these, and works as before without them.
_DROPPED_OPTIONS = ("upstream", "resyncperiod")
# Plugins of other builds whose names look like a slip.
_OTHER_BUILDS = ("kubernetai", "kubenodes", "kubeforward")


def successor(word: str, is_plugin: bool = True) -> str:
    """What is to stand in its place, or nothing."""
    right = REMOVED_PLUGINS.get(word) or meant(word, PLUGINS if is_plugin else _OPTIONS)
    return right if right != word and word not in _OTHER_BUILDS else ""


def correct_corefile(cli: str, workload: Ref, words: Sequence[str], are_plugins: bool = True) -> Fix:
    scripts = [_script(word, are_plugins) for word in words]
    if all(scripts):
        changes = (
            f"{word} becomes {right}" if (right := successor(word, are_plugins)) else f"{word} goes" for word in words
        )
        purpose = f"In the Corefile, {listed(changes)}."
        edit = edit_config_map(cli, workload.namespace, "coredns", "Corefile", *scripts, purpose=purpose)
        return edit + restart(cli, workload)
    word = words[scripts.index("")]
    advice = (
        f"This CoreDNS lacks '{word}'. Run the build or the release that the Corefile was written for, or take that "
        f"line and its block out of the key Corefile in the ConfigMap {workload.namespace}/coredns."
    )
    # Pasted before the edit, the restart would only cost a pod that still works.
    return by_hand(advice) + as_choice("Then run:", restart(cli, workload))


def _script(word: str, is_plugin: bool) -> str:
    start = rf"^([[:space:]]*){literal(word)}([[:space:]]|$)"
    if word in _DROPPED_OPTIONS and not is_plugin:
        return f"/{start}/d"
    right = successor(word, is_plugin)
    return right and rf"s/{start}/\1{right}\2/"
