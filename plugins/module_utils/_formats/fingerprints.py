"""Salted slow hashes of secret values: enough to tell later which of them changed, and no more."""

from __future__ import annotations

import functools
import hashlib
import hmac
import json
import secrets
from collections.abc import Mapping
from typing import Any

from .no_proxy import hosts_in, is_no_proxy
from .objects import Json, dig

# Change the name with the cost: a record of another scheme is not compared.
SCHEME = "scrypt-n13-r8-p1"


def new_salt() -> str:
    return secrets.token_hex(16)


def fingerprint(key: str, value: str, salt: str) -> str:
    """Of one value. It names its scheme and its salt."""
    return f"{SCHEME}${salt}${_slow_hash(salt, json.dumps({key: value}))}"


def is_fingerprint(text: str) -> bool:
    return text.startswith(f"{SCHEME}$") and text.count("$") == 2


def may_be_equal(key: str, one: str, other: str) -> bool:
    """Each is a value or its fingerprint. Fingerprints with different salts tell nothing."""
    salts = {text.split("$")[1] for text in (one, other) if is_fingerprint(text)}
    if len(salts) != 1:
        return bool(salts) or one == other
    return len({text if is_fingerprint(text) else fingerprint(key, text, *salts) for text in (one, other)}) == 1


def fingerprints(values: Mapping[str, str], salt: str) -> Json:
    """Records that share a salt share the work for the values that they have in common."""
    # A list of hosts is compared by its entries alone.
    each = {
        key: "" if is_no_proxy(key) else _slow_hash(salt, json.dumps({key: value})) for key, value in values.items()
    }
    # One hash of all spares the later check those of each. For two hashes, that is no more than it costs here.
    together = _hash_of_all(values, salt) if sum(map(bool, each.values())) > 2 else ""
    record = {"scheme": SCHEME, "salt": salt, "each": each, "all": together}
    entries = {key: " ".join(sorted(_entry_hashes(salt, value))) for key, value in values.items() if is_no_proxy(key)}
    return {**record, "entries": entries} if entries else record


def is_record(record: Any) -> bool:
    return dig(record, "scheme") == SCHEME and bool(dig(record, "salt", "")) and isinstance(dig(record, "each"), dict)


def changed_keys(record: Json, values: Mapping[str, str]) -> list[str]:
    """The recorded keys that are missing from `values`, differ, or have lost an entry."""
    salt, each = record["salt"], record["each"]
    present = {key: values[key] for key in each if key in values}
    if record.get("all") and len(present) == len(each) and _hash_of_all(present, salt) == record["all"]:
        return []
    return [key for key in each if key not in present or not _is_kept(record, key, present[key])]


def _is_kept(record: Json, key: str, value: str) -> bool:
    if isinstance(entries := dig(record, "entries", {}).get(key), str):
        return set(entries.split()) <= _entry_hashes(record["salt"], value)
    return bool(_slow_hash(record["salt"], json.dumps({key: value})) == record["each"][key])


def _entry_hashes(salt: str, value: str) -> set[str]:
    """Quick and short: each host lists all the others, and their names are no credentials."""
    return {hmac.digest(salt.encode(), ascii(host).encode(), "sha256")[:5].hex() for host in hosts_in(value)}


def _hash_of_all(values: Mapping[str, str], salt: str) -> str:
    return _slow_hash(salt, json.dumps(dict(values), sort_keys=True))


@functools.lru_cache(maxsize=256)
def _slow_hash(salt: str, text: str) -> str:
    return hashlib.scrypt(text.encode(), salt=salt.encode(), n=2**13, r=8, p=1, dklen=16).hex()
