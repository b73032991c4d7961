"""systemd units, read from their files so that it works under `root` too."""

from __future__ import annotations

import posixpath
import re

from ...api import Host, shell_file

Setting = tuple[str, str, str]


def functions() -> str:
    """The probe that defines ug_unit."""
    return shell_file(__file__, "units.sh")


def settings(text: str) -> list[Setting]:
    """(key, value, file) in the order in which systemd applies them, from what ug_unit printed."""
    files = re.findall(r"^#file (.*)\n((?:(?!#file ).*\n)*)", text.replace("\r", ""), re.MULTILINE)
    # Drop-ins apply by name, and one in /etc hides its namesake in /usr.
    drop_ins = {posixpath.basename(path): (path, body) for path, body in files[1:]}
    found: list[Setting] = []
    for path, body in [*files[:1], *(drop_ins[name] for name in sorted(drop_ins))]:
        for key, value in re.findall(r"^(\w+)[ \t]*=[ \t]*(.*)", body.replace("\\\n", " "), re.MULTILINE):
            if value.strip():
                found.append((key, value.strip(), path))
            else:
                found = [setting for setting in found if setting[0] != key]
    return found


def units_sent(host: Host, name: str) -> dict[str, list[Setting]]:
    """From output in which `#unit NAME` heads what ug_unit printed."""
    parts = re.split(r"^#unit (.*)\n", host.sent(name).get("", ""), flags=re.MULTILINE)
    return {unit: settings(text) for unit, text in zip(parts[1::2], parts[2::2], strict=True) if text}
