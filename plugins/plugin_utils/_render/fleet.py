"""The overview of many clusters, as a page and as a console summary."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from ...module_utils._model.statuses import PASS
from ...module_utils._model.text import counted
from .._fleet.shape import ClusterEntry, Overview
from . import wording
from .console import RULE, WIDTH, file_lines, fix_lines, labelled, name_lines, wrapped
from .inert import inert
from .outline import Names, grouped, names_beside
from .page import relative_link, render_page
from .reading import SHOWN_STATUSES, WAIVED, worst_shown
from .steps import shown_fix

# Once the console has this many lines of clusters in trouble, it only names the rest.
_TROUBLE_LINES = 36
_UNKNOWN_RELEASE = "Version not known"
_TITLES = {"pre_upgrade": "Fleet check before the upgrade", "post_upgrade": "Fleet check after the upgrade"}


def render_fleet_html(overview: Overview) -> str:
    overview = _for_reading(overview)
    clusters = [
        {**c, "link": relative_link(c["report"]), "release": _release(c), "covers": _covers(c), "more": _more(c)}
        for c in _worst_first(overview)
    ]
    return render_page(
        "fleet.html.j2",
        overview=overview,
        title=_title(overview),
        trouble=[cluster for cluster in clusters if cluster["verdict"] != PASS],
        passed=[cluster for cluster in clusters if cluster["verdict"] == PASS],
        releases=Counter(cluster["release"] or _UNKNOWN_RELEASE for cluster in clusters).most_common(),
        UNKNOWN_RELEASE=_UNKNOWN_RELEASE,
        counts=_counts(overview),
        headline=_headline(overview),
        gate=_gate(overview),
    )


def render_fleet_console(overview: Overview, files: Sequence[str]) -> str:
    overview = _for_reading(overview)
    clusters = _worst_first(overview)
    trouble = [cluster for cluster in clusters if cluster["verdict"] != PASS]
    lines: list[str] = []
    while trouble and len(lines) < _TROUBLE_LINES:
        lines += [*_cluster_lines(trouble.pop(0)), ""]
    for same in grouped(trouble + [c for c in clusters if c["verdict"] == PASS], lambda cluster: cluster["verdict"]):
        lines += labelled(same[0]["verdict"].upper(), wording.some([cluster["host"] for cluster in same], 160), 4)
    return "\n".join(
        [
            f"== {_title(overview)} ".ljust(WIDTH, "="),
            *wrapped(f"{overview['verdict'].upper()}: {_headline(overview)}. {_gate(overview)}"),
            *labelled("Clusters", wording.tally(_counts(overview))),
            "",
            *lines,
            *file_lines(files),
            RULE,
        ]
    )


def _for_reading(overview: Overview) -> Overview:
    shown: Overview = inert(overview)
    for cluster in shown["clusters"]:
        if cluster["verdict"] == PASS and cluster.get("waived"):
            cluster["verdict"] = WAIVED
    shown["verdict"] = worst_shown([shown["verdict"], *(cluster["verdict"] for cluster in shown["clusters"])])
    return shown


def _cluster_lines(cluster: ClusterEntry) -> list[str]:
    target = wording.target(cluster["target"])
    about = ", ".join(filter(None, [_release(cluster), target and f"target {target}"]))
    lines = wrapped(f"{cluster['verdict'].upper()} {cluster['host']}{about and ': '}{about}", rest="   ", most=2)
    if finding := cluster["first_finding"]:
        lines += wrapped(f"{finding['subject']}: {finding['message']}", "   ", most=3)
        lines += name_lines(_covers(cluster))
        lines += fix_lines(shown_fix(finding)) if cluster["blocked"] else []
    return lines + wrapped(_more(cluster), "   ")


def _covers(cluster: ClusterEntry) -> Names:
    finding = cluster["first_finding"]
    names = finding.get("covers", []) if finding else []
    return {"This kind of fault is on": names} if finding and names_beside(names, finding["subject"]) else {}


def _more(cluster: ClusterEntry) -> str:
    others = cluster["first_finding"].get("others", 0) if cluster["first_finding"] else 0
    return f"Its report has {counted(others, 'more fault or warning', 'more faults or warnings')}." if others else ""


def _title(overview: Overview) -> str:
    names = {cluster["name"] for cluster in overview["clusters"] if cluster["name"]}
    return _TITLES.get(names.pop() if len(names) == 1 else "", "Fleet check")


def _release(entry: ClusterEntry) -> str:
    return wording.release(entry["cluster"]) if entry["cluster"] and entry["cluster"]["platform"] else ""


def _worst_first(overview: Overview) -> list[ClusterEntry]:
    return sorted(overview["clusters"], key=lambda c: (not c["blocked"], SHOWN_STATUSES.index(c["verdict"])))


def _counts(overview: Overview) -> dict[str, int]:
    return wording.status_counts(cluster["verdict"] for cluster in overview["clusters"])


def _headline(overview: Overview) -> str:
    total, passed = len(overview["clusters"]), _counts(overview).get(PASS, 0)
    if not total:
        return "No cluster was checked"
    if passed == total:
        return f"{counted(total, 'cluster')} checked, and every one passed" if total > 1 else "The one cluster passed"
    return f"{total - passed} of {counted(total, 'cluster')} {'needs' if total - passed == 1 else 'need'} a look"


def _gate(overview: Overview) -> str:
    return "The play stops." if overview["blocked"] else ""
