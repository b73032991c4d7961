"""master.env as the control-plane pods read it: sourced by bash under allexport, errexit and nounset.

Nothing is executed. Assignments are followed exactly; at anything else the reading stops and says why.
No reason quotes the file, since any piece of it may be a piece of a password.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

# Far more than a process can be started with. It keeps A=$A$A, repeated, from filling the memory.
MAX_EXPANDED = 8 * 1024 * 1024

_NAME = r"[A-Za-z_][A-Za-z0-9_]*"
_INSIDE = r'[^"\\]*(?:\\.[^"\\]*)*'
_COMPUTED = r"\$\{[^}]*\}|\$\([^()]*\)|\$\[[^]]*\]|`[^`]*`"
_ANSI_C = r"\$'[^'\\]*(?:\\.[^'\\]*)*'"
_PART = rf"""[^ \t\n;&|<>()'"\\`$]+|\\.?|'[^']*'|"{_INSIDE}"|\$\$|{_ANSI_C}|{_COMPUTED}|\$(?![{{(['])"""
_PARTS = re.compile(_PART, re.DOTALL)
_TOKEN = re.compile(rf"(?P<blank>(?:[ \t]|\\\n)+|#[^\n]*)|(?P<word>(?:{_PART})+)|&&|;;|\$\(|.", re.DOTALL)
_ASSIGNMENT = re.compile(rf"({_NAME})(\+?)=(.*)", re.DOTALL)
_EXPANSION = rf"\$(?P<name>{_NAME}|[1-9!])|\$\{{(?P<braced>{_NAME})\}}|(?P<computed>\$[-$?#@*0]|{_COMPUTED})"
_TILDE = r"(?<![^:])~(?:root|[+-]?\d*)(?![^/:])"
_IN_WORD = re.compile(
    rf"""\\(?P<escaped>.)|'(?P<single>[^']*)'|\$?"(?P<double>{_INSIDE})"|{_EXPANSION}|(?P<other>{_ANSI_C}|{_TILDE})"""
    r"""|[^\\'"$`~]+|.""",
    re.DOTALL,
)
_IN_QUOTES = re.compile(rf"""\\(?P<escaped>[$`"\\])|{_EXPANSION}|(?P<open>\$[{{([]|`)|[^\\$`]+|.""", re.DOTALL)
# Set by bash, the image or the kubelet.
_INHERITED = re.compile(
    r"_|HOME|PATH|PWD|HOSTNAME|KUBECONFIG|TERM|SHELL|SHLVL|IFS|RANDOM|SECONDS|LINENO|E?UID|PPID|(OS|HOST|MACH)TYPE"
    r"|BASH\w*|KUBERNETES_(SERVICE|PORT)\w*"
)
# A line that starts with one of these was meant as shell code, and may well work.
_SCRIPT = re.compile(
    r"if|for|while|until|case|function|source|set|unset|declare|typeset|readonly|export|eval|test|true|echo|printf"
    r"|ulimit|umask|cd|mkdir|[.:{!]|\[\[?|/(usr/)?s?bin/[\w-]+"
)
_UNCLOSED = "a quote or a bracket is never closed"


@dataclass(frozen=True)
class Stop:
    line: int
    reason: str
    # False where the line is shell code whose effect only running it would show.
    fatal: bool


@dataclass
class Sourced:
    """What was set, as far as the reading went. None is a value that only running the file would show."""

    variables: dict[str, str | None] = field(default_factory=dict)
    stop: Stop | None = None


class _Stopped(Exception):
    def __init__(self, reason: str, fatal: bool = True) -> None:
        super().__init__(reason)
        self.reason, self.fatal = reason, fatal


def read_bash(text: str) -> Sourced:
    shell = _Shell(text.replace("\0", ""))
    try:
        shell.source()
    except _Stopped as stopped:
        line = shell.text.count("\n", 0, shell.position) + 1
        return Sourced(shell.variables, Stop(line, stopped.reason, stopped.fatal))
    return Sourced(shell.variables)


class _Shell:
    def __init__(self, text: str) -> None:
        self.text = text
        self.variables: dict[str, str | None] = {}
        # Where the command that is being read starts.
        self.position = 0
        self._expanded = 0

    def source(self) -> None:
        if self.text.startswith(("\ufeff", "\udcff\udcfe", "\udcfe\udcff")):
            raise _Stopped("the file starts with a byte order mark")
        words: list[str] = []
        for token in _TOKEN.finditer(self.text):
            if not words:
                self.position = token.start()
            if token["word"]:
                words.append(_joined(token["word"]))
            elif not token["blank"]:
                self._end_command(words, token[0], glued=self.text[token.start() - 1] not in " \t")
                words = []
        self._run(words)

    def _end_command(self, words: list[str], operator: str, glued: bool) -> None:
        if operator == "\n" or (operator == ";" and words):
            self._run(words)
        elif operator in ("'", '"', "`", "$"):
            raise _Stopped(_UNCLOSED)
        elif not words and operator != "(":
            raise _Stopped(f"a command starts with {operator}, which is no comment to bash")
        elif glued and words and operator != "$(" and _ASSIGNMENT.match(words[-1]):
            raise _Stopped(f"an unquoted {operator} ends the value, and the rest is taken for shell code")
        else:
            raise _Stopped("it is shell code, not an assignment", fatal=False)

    def _run(self, words: list[str]) -> None:
        exporting = words[:1] == ["export"]
        for index, word in enumerate(words):
            if assignment := _ASSIGNMENT.match(word):
                name, appending, text = assignment.groups()
                pieces = [self.variables.get(name, "") if appending else "", *self._pieces(_IN_WORD, text)]
                # Only after `export` does bash expand {a,b}.
                self.variables[name] = None if exporting and re.search(r"(?<!\$)\{", text) else self._value(pieces)
            elif not (exporting and re.fullmatch(_NAME, word)):
                raise _not_an_assignment(word, index, exporting)

    def _pieces(self, pattern: re.Pattern[str], text: str) -> Iterator[str | None]:
        for piece in pattern.finditer(text):
            kind = piece.lastgroup
            if kind is None:
                yield piece[0]
            elif kind in ("escaped", "single"):
                yield piece[kind]
            elif kind == "double":
                yield from self._pieces(_IN_QUOTES, piece[kind])
            elif kind in ("name", "braced"):
                yield self._variable(piece[kind])
            elif kind == "open":
                raise _Stopped("it holds an expansion that is nested or never closed", fatal=False)
            else:
                yield None

    def _variable(self, name: str) -> str | None:
        if name not in self.variables and not _INHERITED.fullmatch(name):
            raise _Stopped("a $ outside single quotes names a variable that is not set")
        return self.variables.get(name)

    def _value(self, pieces: list[str | None]) -> str | None:
        known = [piece for piece in pieces if piece is not None]
        self._expanded += sum(map(len, known))
        if self._expanded > MAX_EXPANDED:
            raise _Stopped("the values grow larger than a process can be started with")
        return "".join(known) if len(known) == len(pieces) else None


def _joined(word: str) -> str:
    """Take out each backslash-newline that is not in single quotes."""
    return "".join(
        part if part.startswith(("'", "$'")) else re.sub(r"\\\n|(\\.)", r"\1", part) for part in _PARTS.findall(word)
    )


def _not_an_assignment(word: str, index: int, exporting: bool) -> _Stopped:
    if _SCRIPT.fullmatch(word) or word.startswith("$") or (exporting and re.search(r"""^-|['"\\$]""", word)):
        return _Stopped("it is shell code, not an assignment", fatal=False)
    if index:
        return _Stopped("an unquoted blank ends the value, and the next word is taken for a command")
    return _Stopped("it holds text that is not KEY=value, with no blank before the =, so bash runs it as a command")
