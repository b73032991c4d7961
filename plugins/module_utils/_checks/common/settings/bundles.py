"""What k3s or RKE2 passes on to each program, whether its options come from a host's files or from a Node."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

from ...._evidence.installers.rancher import Bundle
from ...._formats.arguments import Flag, flags_with_sources
from ...._releases import rancher
from ...._releases.flags import KUBELET, REMOVED
from .configuration import Configuration


def options_in(command_line: Iterable[str], source: str = "") -> tuple[Flag, ...]:
    """The value of an -arg may itself start with two hyphens."""
    words: list[str] = []
    for word in command_line:
        if words and re.fullmatch(r"--[\w-]+-arg", words[-1]):
            words[-1] += f"={word}"
        else:
            words.append(word)
    return flags_with_sources([(word, source) for word in words])


def passed_on(options: Sequence[Flag], bundle: Bundle) -> Iterator[Configuration]:
    """Each program that is given any flag, with the option that holds them as its origin."""
    for program in REMOVED:
        key = f"{program}-arg"
        given = (flag_in(option) for option in options if option.name == f"--{key}" and option.value)
        if flags := tuple(flag for flag in given if program != KUBELET or flag.name not in bundle.intercepted):
            yield Configuration(program, flags, origin=key)


def own_options(options: Sequence[Flag], bundle: Bundle) -> Configuration | None:
    """Only those that some release refuses: the others may be secret."""
    names = {name.partition("=")[0] for name in rancher.REFUSED} if bundle.program == rancher.K3S else set()
    flags = tuple(option for option in options if option.name in names and option.value != "false")
    return Configuration(rancher.K3S, flags, origin="its options") if flags else None


def flag_in(option: Flag) -> Flag:
    """`name+=value` and `name-=value` add to the program's default."""
    name, _, value = option.value.lstrip("-").partition("=")
    return Flag(f"--{name.rstrip('+-').replace('_', '-')}", value, option.source)
