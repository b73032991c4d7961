"""Turn what a host sent into certificates, each with the file that holds it."""

from __future__ import annotations

from dataclasses import dataclass, field

from ...._formats.certificates import BadCertificate, Certificate, parse_bundle
from ...api import Host
from .files import Use, use_of

FILE, CLIENT, AUTHORITY = "file", "client", "certificate"


@dataclass
class Held:
    """The certificates of one file, or of one entry in a kubeconfig."""

    path: str
    # FILE, or for a kubeconfig CLIENT or AUTHORITY.
    part: str
    use: Use
    certificates: list[Certificate] = field(default_factory=list)
    damage: str = ""

    @property
    def is_bundle(self) -> bool:
        return self.part == AUTHORITY or self.certificates[0].is_ca

    @property
    def label(self) -> str:
        return {FILE: "", CLIENT: "the client certificate in ", AUTHORITY: "the CA in "}[self.part] + self.path


def read_held(host: Host) -> list[Held]:
    files = host.sent("certificate ")
    texts = [(path, FILE, text) for path, text in files.items()]
    for prefix in ("embedded ", "named "):
        for name, text in host.sent(prefix).items():
            part, _, place = name.split(" ", 2)
            path, _, named = place.partition("|")
            # A file that a kubeconfig names is judged once.
            if named not in files:
                texts.append((path, part, text))
    held = [_parse(Held(path, part, use_of(path, host)), text) for path, part, text in sorted(texts)]
    return [item for item in held if item.use.replaced_by not in files]


def _parse(held: Held, text: str) -> Held:
    try:
        held.certificates = parse_bundle(text)
    except BadCertificate as error:
        held.damage = str(error)
    else:
        held.damage = "" if held.certificates else "it holds no certificate"
    return held
