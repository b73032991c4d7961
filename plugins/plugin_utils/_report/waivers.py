"""Waivers: findings that the operator has accepted, each with a reason."""

from __future__ import annotations

import fnmatch
from dataclasses import dataclass
from datetime import date
from typing import Any

from ...module_utils._formats.values import as_dict, as_list
from ...module_utils._model.errors import BadInput
from ...module_utils._model.results import FindingRecord
from ...module_utils._model.statuses import ERROR
from ...module_utils._model.text import bounded, suggestion

_KEYS = ("check", "reason", "code", "subject", "expires")


@dataclass(frozen=True)
class Waiver:
    check: str
    reason: str
    code: str | None
    subject: str | None
    # The last day on which it holds, in UTC.
    expires: date | None

    @property
    def name(self) -> str:
        return "waiver/" + "/".join(filter(None, (self.check, self.code, self.subject)))

    def has_expired(self, today: date) -> bool:
        return self.expires is not None and self.expires < today

    def matches(self, finding: FindingRecord) -> bool:
        # Accepting a check's faults is not accepting that it could not look, so an error is waived only by its code.
        takes_code = self.code == finding["code"] if self.code else finding["status"] != ERROR
        takes_subject = self.subject in (None, finding["subject"]) or fnmatch.fnmatchcase(
            finding["subject"], self.subject or ""
        )
        return bool(self.check == finding["check"] and takes_code and takes_subject)


def parse_waivers(value: Any) -> list[Waiver]:
    return [_parse(item, f"Waiver {number}") for number, item in enumerate(as_list(value, "waivers"), 1)]


def _parse(item: Any, name: str) -> Waiver:
    given = as_dict(item, name)
    for key in given:
        if key not in _KEYS:
            raise BadInput(f"{name} has the unknown key '{key}'.", suggestion(key, _KEYS))
    text = {key: str(value).strip() for key, value in given.items() if value is not None}
    for key in ("check", "reason"):
        if not text.get(key):
            raise BadInput(f"{name} has no {key}.", "Every waiver names a check and gives a reason.")
    for key in ("code", "subject"):
        if key in given and not text.get(key):
            raise BadInput(f"{name} has an empty {key}.", f"Give one. To waive every {key}, leave the key out.")
    try:
        expires = date.fromisoformat(text["expires"][:10]) if "expires" in text else None
    except ValueError:
        raise BadInput(f"{name}: expires is not a date.", "Write it as YYYY-MM-DD.") from None
    return Waiver(text["check"], bounded(text["reason"], 1000), text.get("code"), text.get("subject"), expires)
