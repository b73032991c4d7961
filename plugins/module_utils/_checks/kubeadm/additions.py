"""What it means to lose something that was added to a manifest, by its name in `Configuration.settings`."""

from __future__ import annotations

import re
from collections.abc import Iterable

_HARM = {
    "--encryption-provider-config": "Without it, old Secrets cannot be read, and new ones are stored in the clear.",
    "data folder .*": "Without it, etcd starts on other data, or on none.",
    "--etcd-prefix": "Without it, the API server finds none of the cluster's objects.",
    "--service-cluster-ip-range": "Without it, the Services' addresses are outside the cluster's range.",
    "--(oidc-.*|authentication-(config|token-webhook-config-file)|token-auth-file)": "Without it, those who log in "
    "that way are locked out.",
    "--(service-account-(issuer|key-file)|api-audiences)": "Without it, the tokens that pods hold are refused.",
    "--(authorization-(config|webhook-config-file)|admission-control-config-file|audit-policy-file)": "Without it, a "
    "safeguard is off, and nothing says so.",
}


def harm_of_losing(addition: str) -> str:
    """A sentence, or nothing where the cluster goes on working."""
    return next((harm for pattern, harm in _HARM.items() if re.fullmatch(pattern, addition)), "")


def gravest_first(additions: Iterable[str]) -> list[str]:
    order = [*_HARM.values(), ""]
    return sorted(additions, key=lambda name: (order.index(harm_of_losing(name)), name))


def is_proxy(addition: str) -> bool:
    return re.fullmatch(r"variable \w+_proxy", addition, re.IGNORECASE) is not None
