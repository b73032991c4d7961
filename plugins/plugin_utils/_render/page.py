"""Fill an HTML template, as one file that can load nothing."""

from __future__ import annotations

import base64
import functools
import hashlib
from pathlib import Path
from typing import Any
from urllib.parse import quote

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from ...module_utils._model.text import counted, listed
from . import wording
from .inert import evidence_pairs
from .outline import FORETOLD, alike, covered_by, varied
from .steps import RISK, VERIFY, WAY_BACK, shown_fix

TEMPLATES = Path(__file__).parent / "templates"


def render_page(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(**values)


def compile_templates() -> None:
    """Ahead of their first use, so that the forks of a process share the work."""
    for path in TEMPLATES.glob("*.j2"):
        _environment().get_template(path.name)


def relative_link(path: str | None) -> str | None:
    """Always a relative path: a colon is quoted, so a host's name cannot become a scheme."""
    return quote(path.lstrip("/")) if path else None


@functools.cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    style, script = ((TEMPLATES / name).read_text(encoding="utf-8") for name in ("page.css", "page.js"))
    environment.globals.update(
        style=Markup(style),
        script=Markup(script),
        # Even text that escaped its escaping could neither run nor reach the network.
        policy=f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)}; "
        "img-src data:; base-uri 'none'; form-action 'none'",
        FORETOLD=FORETOLD,
        RISK=RISK,
        VERIFY=VERIFY,
        WAY_BACK=WAY_BACK,
        wording=wording,
        counted=counted,
        listed=listed,
        shown_fix=shown_fix,
        alike=alike,
        varied=varied,
        covered_by=covered_by,
        evidence_pairs=evidence_pairs,
    )
    return environment


def _digest(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
