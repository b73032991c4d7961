"""Edits of config.yaml, a drop-in or the unit. They are exact only where the file's text shows that they will fit."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from ...._evidence.installers.rancher import RANCHER_DECIDES, Bundle
from ...._formats.arguments import Flag
from ...._releases.rancher import K3S
from ...api import Change, Fix, Place, by_hand, edit_file, literal, shell, verify
from ...common.settings.bundles import flag_in
from ...common.settings.refusals import Refusal
from ..kubelet.rancher import Options

_SCRIPT_DECIDES = "The install script writes the unit anew, so change the arguments that you give it too."
# What sed can take for an item of a list, on a line of its own.
_QUOTE = "[\"']?"


def restart(bundle: Bundle) -> Fix:
    purpose = "Restart one server at a time. Pods keep running." if bundle.control_plane else "Pods keep running."
    return bundle.restart_kubelet(purpose) + verify(shell(f"systemctl is-active {bundle.kubelet_unit}", on=Place.HOST))


def mend(bundle: Bundle, options: Options, refusal: Refusal, all_refusals: Sequence[Refusal]) -> Fix:
    path, change = refusal.source, refusal.edit
    scripts = _scripts(options, refusal.program, change) if isinstance(change, Change) else []
    if path != options.unit and _empty_a_list_together(options, refusal, all_refusals):
        fix = by_hand(f"{change} in {path}. If {refusal.program}-arg then has no item left, remove that key too.")
    elif scripts:
        fix = edit_file(path, *scripts, on=Place.HOST, purpose=f"{change} in {path}.")
    else:
        fix = by_hand(f"{change} in {path}.")
    return fix + by_hand(_SCRIPT_DECIDES if path == options.unit else RANCHER_DECIDES) + restart(bundle)


def _items(options: Options, program: str, source: str) -> list[Flag]:
    return [flag_in(one) for one in options.flags if (one.name, one.source) == (f"--{program}-arg", source)]


def _empty_a_list_together(options: Options, refusal: Refusal, all_refusals: Sequence[Refusal]) -> bool:
    """No one of their edits can know that it is the last to be pasted."""
    edits = [one.edit for one in all_refusals if one.source == refusal.source and isinstance(one.edit, Change)]
    items = _items(options, refusal.program, refusal.source)
    removals = [[edit for edit in edits if edit.name == flag.name and not edit.to] for flag in items]
    are_gone = (
        own and (not own[0].item or len(own) >= len(flag.items)) for flag, own in zip(items, removals, strict=True)
    )
    return sum(map(len, removals)) > 1 and all(are_gone)


def _scripts(options: Options, program: str, change: Change) -> list[str]:
    if change.source not in options.texts:
        return []
    if program == K3S:
        return _for_own_option(options, change)
    key = f"{program}-arg"
    items = _items(options, program, change.source)
    mine = [flag for flag in items if flag.name == change.name]
    if len(mine) != 1:
        return []
    if change.source == options.unit:
        return _in_unit(options.texts[change.source], key, mine[0], change)
    return _in_list(options.texts[change.source], key, mine[0], change, is_last=len(items) == 1)


def _for_own_option(options: Options, change: Change) -> list[str]:
    if change.source == options.unit:
        return [change.in_command_line()] if change.to else []
    # Of two keys with one name, only the last would count.
    if not change.to or any(flag.name == change.to for flag in options.flags):
        return []
    key = f"^{literal(change.name[2:])}:"
    return [f"s/{key}/{change.to[2:]}:/"] if re.search(key, options.texts[change.source], re.MULTILINE) else []


def _takes_whole(flag: Flag, change: Change) -> bool:
    return not change.to and (not change.item or len(flag.items) == 1)


def _within(change: Change) -> str:
    """A flag needs no hyphens here."""
    return replace(change, name=change.name[2:], to=change.to.removeprefix("--")).in_command_line()


def _in_unit(text: str, key: str, flag: Flag, change: Change) -> list[str]:
    line = f"^\\s*{_QUOTE}--{key}[= ]{_QUOTE}(--)?{literal(flag.name[2:])}(=[^ ]*)?{_QUOTE} *\\\\$"
    if not re.search(line, text, re.MULTILINE):
        return []
    return [f"/{line}/{'d' if _takes_whole(flag, change) else f'{{{_within(change)}}}'}"]


def _in_list(text: str, key: str, flag: Flag, change: Change, is_last: bool) -> list[str]:
    heading, line = rf"^{key}\+?:", f"^ *- +{_QUOTE}(--)?{literal(flag.name[2:])}(=|{_QUOTE} *$)"
    block = re.search(rf"{heading} *\n((?:[ #-].*\n|\n)*)", f"{text}\n", re.MULTILINE)
    if not block or not re.search(line, block[1], re.MULTILINE):
        return []
    under = f"/{heading}/,/^[a-z]/"
    if not _takes_whole(flag, change):
        return [f"{under}{{/{line}/{{{_within(change)}}}}}"]
    # A key with no value would pass on an empty flag.
    return [f"{under}{{/{line}/d}}", *([f"s/({heading}) *$/\\1 []/"] if is_last else [])]
