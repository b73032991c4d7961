"""Stand-ins of the same length for the secret values among a program's settings."""

from __future__ import annotations

import re
from typing import Any

from ...._model.masking import REDACTED, redacted

# Also the letter with which the host's probe covers a key. It is valid in base64.
LETTER = "x"
_ALWAYS_SECRET = re.compile(r"(extraEnvs|env)\.value|url-?Header|annotations\.|keyData", re.IGNORECASE)
_AMOUNT = re.compile(r"(\d{1,5}[a-zA-Z%]{0,2}){1,3}")
_DNS_SECRET = re.compile(r"(?im)^([ \t]*(?:\w*(?:credentials?|password|secret|token|_key)\w*|key)[ \t]+)([^\n{}]*)")


def public_value(name: str, value: str) -> str:
    if _ALWAYS_SECRET.search(name):
        return _covered(value)
    if _AMOUNT.fullmatch(value) and "passw" not in name.lower():
        return value
    masked = redacted(f"{name}={value}").partition("=")[2]
    if not (secrets := masked.count(REDACTED)):
        return value
    length = (len(value) - len(masked)) // secrets + len(REDACTED)
    return masked.replace(REDACTED, LETTER * length)


def public_document(value: Any, name: str = "") -> Any:
    """Also makes JSON of all that YAML can hold."""
    if isinstance(value, dict):
        # In kubeadm's extraArgs, it is the field `name` that says what the value is.
        names = {"value": str(value.get("name"))} if name.endswith("extraArgs") else {}
        return {str(key): public_document(one, names.get(key) or _below(name, key)) for key, one in value.items()}
    if isinstance(value, list):
        return [public_document(one, name) for one in value]
    if value is None or isinstance(value, bool | int | float):
        return value
    return _public_word(name, str(value))


def public_corefile(text: str) -> str:
    lines = (_public_word("line", line) for line in re.sub(r"(?m)(^|[ \t])#.*", "", text).split("\n"))
    return _DNS_SECRET.sub(lambda found: found[1] + _covered(found[2]), "\n".join(lines))


def _below(name: str, key: object) -> str:
    """Most names are judged by their last word alone: all that is under `authentication` is not a credential."""
    path = f"{name}.{key}"
    return path if _ALWAYS_SECRET.search(path) else str(key).replace("=", "")


def _public_word(name: str, text: str) -> str:
    flag, equals, value = text.partition("=")
    if equals and re.fullmatch(r"--[\w-]+", flag) and not _ALWAYS_SECRET.search(name):
        return f"{flag}={public_value(flag, value)}"
    return public_value(name, text)


def _covered(text: str) -> str:
    return re.sub(r'[^\s:,="]', LETTER, text)
