"""Cut the YAML that Kubernetes clients write into parts, without parsing it."""

from __future__ import annotations

import itertools
import re

_LIST_HEAD = re.compile(r"(?:---\n)?apiVersion: [\w./-]+\nitems:\n(?=- )")
_LIST_TAIL = re.compile(r"kind: \w*List\n(?:metadata:(?: \{\})?\n(?:  .*\n)*)?")
_FIRST_COLUMN = re.compile(r"\n(?=[^ \n])")
_SCHEMA = re.compile(r" +openAPIV3Schema:\n")


def split_list(text: str) -> tuple[str, list[str]] | None:
    """A List without its items, and each item as a sequence of one. None for any other text.

    The parts are not checked: one that does not parse by itself means that the cut was wrong.
    """
    head, end = _LIST_HEAD.match(text), text.rfind("\nkind: ") + 1
    if not head or not end or not _LIST_TAIL.fullmatch(text, end):
        return None
    starts = [line.end() for line in _FIRST_COLUMN.finditer(text, head.end() - 1, end)]
    # Anything but an item there, such as a second document, is left to the parser.
    if not all(text.startswith("- ", start) for start in starts):
        return None
    return head[0] + text[end:], [text[start:stop] for start, stop in itertools.pairwise([*starts, end])]


def without_bulk(text: str) -> str:
    """One object, or one item of a List, less its managedFields and, for a CRD, its schemas."""
    indent = "  " if text.startswith("- ") else ""
    if (start := text.find(f"\n{indent}  managedFields:\n")) >= 0:
        text = text[:start] + text[_block_end(text, start + 1, len(indent) + 2) :]
    if f"\n{indent}kind: CustomResourceDefinition\n" in text[:200]:
        position = 0
        while (position := text.find(" openAPIV3Schema:\n", position)) >= 0:
            start = text.rfind("\n", 0, position) + 1
            if key := _SCHEMA.match(text, start):
                text = text[: key.end() - 1] + " {}" + text[_block_end(text, start, position + 1 - start) :]
            position += 1
    return text


def _block_end(text: str, start: int, indent: int) -> int:
    """Where the value ends whose key is on the line at `start`."""
    end = re.compile(rf"\n(?! {{{indent}}}[ -]|\n)").search(text, start)
    return end.start() if end else len(text)
