"""The codes of host_dns."""

from __future__ import annotations

from ...api import Code, Effect

UNRESOLVED = Code(
    "unresolved",
    "A name that the host needs does not resolve there.",
    effects=[Effect.NAME_UNRESOLVED],
    explained_by=[Effect.WRONG_NAMESERVER],
)
RESOLVER_BROKEN = Code(
    "resolver_broken",
    "None of the cluster's names resolves on the host.",
    effects=[Effect.NAME_UNRESOLVED],
    explained_by=[Effect.WRONG_NAMESERVER],
)
SRV_MISSING = Code(
    "srv_missing",
    "etcd's SRV record does not exist.",
    effects=[Effect.NAME_UNRESOLVED],
    explained_by=[Effect.WRONG_NAMESERVER],
)
SRV_INCOMPLETE = Code(
    "srv_incomplete", "etcd's SRV record leaves out a control-plane host.", effects=[Effect.NAME_UNRESOLVED]
)
NO_HOST_NAME = Code("no_host_name", "An OpenShift 4 host calls itself localhost.", effects=[Effect.NAME_UNRESOLVED])
ODD_NAMESERVER = Code(
    "odd_nameserver",
    "The host fails on names that hosts with other nameservers resolve.",
    effects=[Effect.WRONG_NAMESERVER, Effect.NAME_UNRESOLVED],
)
ODD_ANSWER = Code(
    "odd_answer", "The host gets another address for an etcd name than most hosts do.", effects=[Effect.NAME_UNRESOLVED]
)
