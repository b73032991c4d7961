"""CoreDNS's configuration, as far as its blocks and the names of their plugins."""

from __future__ import annotations

import re

# A quoted word, a comment, a line's end, or a plain word.
_TOKEN = re.compile(r'"(?:\\.|[^"\\])*"|#[^\n]*|\n|[^\s#]+', re.DOTALL)


def plugins_in(text: str) -> list[str] | None:
    """The first word of each line directly inside a block. None if a brace is left open, or closes nothing."""
    plugins, depth, starts_line = [], 0, True
    for token in _TOKEN.findall(text):
        if token in ("{", "}"):
            depth += 1 if token == "{" else -1
        elif depth == 1 and starts_line and re.fullmatch(r"[A-Za-z][\w-]{0,60}", token):
            plugins.append(token)
        if depth < 0:
            return None
        starts_line = token == "\n" or (token == "{" and depth == 1)
    return None if depth else plugins
