"""An exact change to one setting of a program, as scripts for `sed -E` in each form that settings are written in."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass, replace

from .editing import literal, replacement

GATES = "--feature-gates"
_QUOTED = r"""\\?"[^" ][^"]*"|\x27[^\x27 ][^\x27]*\x27"""


@dataclass(frozen=True)
class Change:
    """It removes a setting, or one `item` of it. With `to`, it replaces that word instead.

    Every script leaves a text alone that lacks the word, so it can be given to each place that may hold it.
    A single quote is written as its code, which the shell need not escape.
    """

    # The same as a sentence without its place, as in "Remove the gate Foo", for where no command can be given.
    words: str
    # A flag, or a field such as evictionHard or authorization.mode.
    name: str
    _: KW_ONLY
    # An entry of the flag's list, a key of the field's mapping, or the whole value.
    item: str = ""
    to: str = ""
    # The file on a node that holds it, where a kubelet has several.
    source: str = ""

    def __str__(self) -> str:
        return self.words

    @property
    def is_flag(self) -> bool:
        return self.name.startswith("--")

    def as_field(self) -> Change:
        """A configuration file has its gates in a mapping."""
        return replace(self, name="featureGates") if self.name == GATES else self

    def in_manifest(self) -> str:
        """For a static pod, which has a line for each flag."""
        start = rf"""^ *- ["\x27]?{literal(self.name)}"""
        if self.item or self.to:
            return rf"""/{start}(=|["\x27]?$)/{self._on_its_lines(self.name, self.to, "=")}"""
        # Its value may be the list's next item.
        return rf"""/{start}=/d;/{start}["\x27]?$/{{$!N;/^( *-).*\n\1 ["\x27]?[^-"\x27]/d;D}}"""

    def in_extra_args(self, section: str) -> str:
        """For a ClusterConfiguration. A flag is a key up to v1beta3, and since then a name and a value on two lines."""
        name, to = self.name.removeprefix("--"), self.to.removeprefix("--")
        join = f"/- name: {literal(name)}$/N"
        edit = rf"/^ *({literal(name)}:|- name: {literal(name)}\n *value:)/{self._on_its_lines(name, to, ': *')}"
        return _under(section.partition(".")[0], f"{{{join};{edit}}}")

    def in_command_line(self) -> str:
        """For a unit or an environment file, which has many flags on a line."""
        flag = literal(self.name)
        if not self.item and not self.to:
            return rf"""s/ ?{flag}([= ]({_QUOTED})|=[^ "\x27]*| [^- "\x27][^ "\x27]*)?([ "\x27]|$)/\3/g"""
        if not self.item:
            return rf"""s/{flag}([= "\x27]|$)/{replacement(self.to)}\1/g"""
        before = rf"""({flag}[= ]([^ ]*[,"\x27])?)"""
        if self.to:
            return rf"""s/{before}{literal(self.item)}([=, \\"\x27]|$)/\1{replacement(self.to)}\3/"""
        entry, end = rf"""{literal(self.item)}(=[^, \\"\x27]*)?""", r"""([ \\"\x27]|$)"""
        among_others = rf"s/{before}{entry},/\1/;s/({flag}[= ][^ ]*),{entry}{end}/\1\3/"
        return rf"""{among_others};s/ ?{flag}[= ](\\?["\x27]|){entry}\1{end}/\3/"""

    def in_yaml(self) -> str:
        """For a configuration file in block style, as kubeadm writes it."""
        section, _, key = self.name.partition(".")
        if self.to:
            return _under(section, _swap(self.item or key or section, self.to), only_inside=True)
        if inner := key or self.item:
            return _under(section, f'{{/^ +"?{literal(inner)}"?:/d}}')
        return _under(section, f"{{/^({literal(section)}:|[ -])/d}}")

    def _on_its_lines(self, name: str, to: str, separator: str) -> str:
        if not self.item:
            return f"s/{literal(name)}/{replacement(to)}/" if to else "d"
        if self.to:
            return _swap(self.item, self.to)
        entry = rf"""{literal(self.item)}(=[^, "\x27]*)?"""
        removal = rf"""s/([=, "\x27]){entry},/\1/;s/(,|([= "\x27])){entry}([ "\x27]|$)/\2\4/"""
        # A flag whose list is then empty goes too.
        return rf"""{{{removal};/{separator}["\x27]*$/d}}"""


def _swap(wrong: str, right: str) -> str:
    return rf"""s/(^|[=:{{, "\x27]){literal(wrong)}([=:}}, "\x27]|$)/\1{replacement(right)}\2/"""


def _under(section: str, script: str, only_inside: bool = False) -> str:
    """The range ends on the first line of the next section."""
    lines = f"/^{literal(section)}:/,/^[a-z]/"
    return f"{lines}{{/^({literal(section)}:|[ -])/{script}}}" if only_inside else f"{lines}{script}"
