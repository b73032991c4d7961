"""What a failing part said: the line that explains and, where it is a known one, its cause and its fix."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from ...api import QUOTED, Fix, Part, Ref, excerpt, excerpt_ends
from ..signatures.signature import Program, Signature, Speaker
from ..signatures.table import recognise

MAX_QUOTE = 480
# These serve the whole cluster from wherever they run.
_CLUSTER_WIDE = (Part.CLUSTER_DNS, Part.CSI_DRIVER, Part.API_SERVER)


@dataclass(frozen=True)
class Quote:
    """The line that explains a fault. False where there is none."""

    # Masked and bounded.
    line: str = ""
    # The start of a sentence, such as "Its log". Empty where the line is not to be quoted.
    source: str = ""
    signature: Signature | None = None
    names: Mapping[str, str] = field(default_factory=dict)
    # When it was last said, if that is known.
    time: str = ""

    def __bool__(self) -> bool:
        return bool(self.line)

    @property
    def is_cause(self) -> bool:
        """Whether it is known, and more than a symptom."""
        return self.signature is not None and not self.signature.symptom

    @property
    def follows(self) -> tuple[Part, ...]:
        return self.signature.follows if self.signature else ()

    @property
    def cause(self) -> str:
        return self.signature.cause.format_map(self.names) if self.signature else ""

    @property
    def details(self) -> dict[str, str]:
        """For a finding that has `added_to` in its message. With quoting off, the runner takes the line out of both."""
        quoted = {QUOTED: self.line} if self.line and self.source else {}
        if quoted and self.time:
            quoted["said_at"] = self.time
        return quoted | ({"signature": self.signature.name} if self.signature else {})

    def added_to(self, message: str) -> str:
        """The message, followed by the cause and the line."""
        text = self.source and self.line and f"{self.source} says: {self.line}"
        return " ".join(filter(None, (message, self.cause, text)))

    def fix(self, speaker: Speaker) -> Fix:
        """False for an unknown line."""
        return self.signature.fix(speaker, {**speaker.names, **self.names}) if self.signature else Fix()

    def needs(self, nodes: Iterable[str]) -> set[Ref]:
        """For `depends_on`: what the line blames, if it was said on these nodes."""
        machines, needs = list(nodes), _named_in(self.line)
        for part in self.follows:
            needs |= Ref.parts(part, machines) | ({Ref.part(part)} if part in _CLUSTER_WIDE else set())
        return needs


def quote_line(line: str, program: Program, source: str = "Its status") -> Quote:
    """Look up one line, such as a condition's message."""
    text = excerpt_ends(line, MAX_QUOTE)
    if not (found := recognise(line[:8000], program)):
        return Quote(text, source)
    signature, matches = found
    ending = matches[-1][0][-30:]
    if excerpt(ending) not in text:
        # The cause is in the middle. The cut is made after masking, or it could part a credential from its name.
        whole = excerpt_ends(line, 8000)
        end = whole.find(" ".join(ending.split()))
        text = excerpt_ends(whole[: end + 200] + " ...", MAX_QUOTE) if end >= 0 else text
    names = {name: excerpt(value, 120) for match in matches for name, value in match.groupdict("").items()}
    return Quote(text, source, signature, names)


def best_of(quotes: Iterable[Quote]) -> Quote:
    """The first that names a cause, else the first that says anything. It reads no more of them than it needs."""
    first = Quote()
    for quote in quotes:
        if quote.is_cause:
            return quote
        first = first or quote
    return first


def _named_in(line: str) -> set[Ref]:
    """A log writes the APIService v1beta1.servicecatalog.k8s.io as servicecatalog.k8s.io/v1beta1."""
    apis = re.findall(r"([a-z0-9.-]{1,253})/(v\d\w*)", line)
    services = re.findall(r"//([a-z0-9-]{1,63})\.([a-z0-9-]{1,63})\.svc\b", line)
    return {
        *(Ref("APIService", name=f"{version}.{group}") for group, version in apis),
        *(Ref("Service", namespace, name) for name, namespace in services),
    }
