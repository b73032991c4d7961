"""Reports for the renderers to show. Names and messages are made up."""

from plugins.module_utils._model.fixes import Fix, Place, by_hand, risk, shell, verify, way_back
from plugins.module_utils._model.statuses import worst

HOST_CHECKS = ["sysconfig_credentials", "node_config", "host_disk", "host_clock", "host_dns", "host_certificates"]
CLUSTER = {
    "name": "prod-east",
    "source": "https://api.prod-east.example:8443",
    "layout": "live",
    "platform": "openshift3",
    "version": "3.10.14",
    "kubernetes_version": "1.10.0",
    "ids": {"kube_system_uid": "5d0c3a52-7f1e-4b7c-9d55-0c6f1b0e2a41"},
    "read_at": None,
}


def finding(
    check="node_health", subject="Node/a", status="fail", *, code="broken", cause=None, remedy="oc get nodes", **fields
):
    """`remedy` is a Fix, a sentence that ends in a full stop, or one command."""
    fix = remedy if isinstance(remedy, Fix) else by_hand(remedy) if remedy.endswith(".") else shell(remedy)
    return {
        "id": f"{check}:{code}:{subject}",
        "check": check,
        "code": code,
        "status": status,
        "host": None,
        "subject": subject,
        "message": f"Something is wrong with {subject}.",
        "remedy": str(fix),
        "fix": fix.record(),
        "evidence": {},
        "caused_by": cause and cause["id"],
        "change": None,
        "waiver": None,
        "blocking": status in ("fail", "error") and not fields.get("waiver"),
        **fields,
    }


def row(check, status="pass", host=None, reason=None):
    return {"id": check, "host": host, "status": status, "examined": 12, "reason": reason}


def host(name, role="node"):
    return {"name": name, "platform": "openshift3", "roles": [role], "version": "3.10.14", "node": name}


def report(findings=(), rows=(), **fields):
    """The rows, the verdict and `blocked` follow from the findings."""
    checks = {(r["id"], r["host"]): r for r in rows}
    for found in findings:
        if found["check"] != "upgrade_guard":
            own = checks.setdefault((found["check"], found["host"]), row(found["check"], host=found["host"]))
            own["status"] = worst([own["status"], "pass" if found["waiver"] else found["status"]])
    statuses = [r["status"] for r in checks.values()] + [f["status"] for f in findings if not f["waiver"]]
    return {
        "format_version": 1,
        "name": "post_upgrade",
        "phase": "post",
        "state": None,
        "generated_at": "2026-03-01T12:00:00Z",
        "verdict": worst(statuses),
        "blocked": any(found["blocking"] for found in findings),
        "fail_on": ["fail", "error"],
        "only_new": False,
        "scope": "all",
        "cluster": CLUSTER,
        "target": {"version": "3.10", "origin": "baseline"},
        "hosts": [],
        "baseline": None,
        "checks": list(checks.values()),
        "findings": list(findings),
        "resolved": [],
        "rollouts": [],
        **fields,
    }


def healthy():
    rows = [row(check) for check in ("api_services", "control_plane", "daemonset_images", "node_health")]
    return report(rows=[*rows, row("cluster_version", "skip", reason="Applies to OpenShift 4 only.")])


def lost_credentials():
    """A cause three levels deep, beside one of everything else that a report can hold."""
    cause = finding(
        "sysconfig_credentials",
        "master-1:/etc/origin/master/master.env",
        host="master-1",
        message="AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY were set before the upgrade and are missing now. "
        "The controllers cannot reach the cloud provider without them.",
        remedy=by_hand("Add both keys to the file.") + shell("master-restart controllers", on=Place.HOST),
        evidence={"keys": ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"], "count": 2},
        change="new",
    )
    controllers = finding(
        "control_plane",
        "Pod/kube-system/master-controllers-master-1",
        cause=cause,
        message="It has crashed 14 times: NoCredentialProviders.",
        remedy="oc logs -n kube-system master-controllers-master-1 --previous",
        change="new",
    )
    unobserved = {"cause": controllers, "message": "No controller has seen its new template.", "change": "new"}
    findings = [
        cause,
        controllers,
        finding("daemonset_images", "DaemonSet/openshift-sdn/sdn", **unobserved),
        finding("daemonset_images", "DaemonSet/openshift-sdn/ovs", **unobserved),
        finding(
            "host_disk",
            "node-2:/var",
            "warn",
            host="node-2",
            message="Only 11 GiB are free.",
            remedy="Free some space in /var.",
            change="existing",
        ),
        finding(
            "host_dns",
            "node-1",
            "unknown",
            code="not_carried",
            host="node-1",
            message="Neither dig nor getent is installed.",
            remedy="yum install bind-utils",
        ),
        finding("disruption_budgets", "PodDisruptionBudget/shop/db", waiver="Drained by hand, CHG-1042."),
    ]
    hosts = [host("master-1", "master"), host("node-1"), host("node-2")]
    rows = healthy()["checks"] + [row(check, host=h["name"]) for h in hosts for check in HOST_CHECKS]
    before = [
        {"id": r["id"], "host": r["host"], "status": "warn" if r["id"] == "node_health" else "pass"} for r in rows
    ]
    gone = {key: finding(status="warn", message="It was cordoned.")[key] for key in RESOLVED_KEYS}
    return report(
        findings,
        rows,
        hosts=hosts,
        baseline={
            "path": "upgrade-guard/baseline.json",
            "note": "Compared with the baseline recorded at 3.9.33.",
            "recorded_at": "2026-03-01T09:10:00Z",
            "version": "3.9.33",
            "checks": before,
        },
        resolved=[gone],
        rollouts=[
            {"subject": "DaemonSet/openshift-node/sync", "desired": 3, "updated": 3, "ready": 3},
            {"subject": "DaemonSet/openshift-sdn/sdn", "desired": 3, "updated": 1, "ready": 2},
        ],
    )


RESOLVED_KEYS = ("id", "check", "status", "host", "subject", "message")


def huge(count=5000, host_count=500):
    """No two findings are the same, so nothing can be merged."""
    names = [f"node-{number:03}" for number in range(host_count)]
    findings = []
    for number in range(count):
        name, check = names[number % host_count], HOST_CHECKS[number * 7 // 11 % len(HOST_CHECKS)]
        findings.append(
            finding(
                check,
                f"{name}:/etc/file-{number}",
                ("fail", "warn", "warn")[number % 3],
                code=f"code{number % 40}",
                host=name,
                cause=findings[0] if 0 < number < count // 5 else None,
                remedy=f"cat /etc/file-{number}",
                evidence={"nodes": [name], "count": number},
            )
        )
    rows = [row(check, host=name) for name in names for check in HOST_CHECKS]
    rollouts = [{"subject": f"Deployment/shop/d{n}", "desired": 4, "updated": n % 5, "ready": 4} for n in range(400)]
    return report(findings, rows, hosts=[host(name) for name in names], rollouts=rollouts)


def dead_nodes(count):
    """One fault, as a check reports it of each node."""
    names = [f"node-{number}" for number in range(count)]
    same = {"message": "The node is not Ready.", "code": "not_ready"}
    return [finding(subject=f"Node/{name}", remedy=f"oc describe node {name}", covers=[name], **same) for name in names]


def bad_hosts(count):
    names = [f"node-{number}" for number in range(count)]
    same = {"message": "It sets a bad value.", "remedy": shell("systemctl restart kubelet", on=Place.HOST)}
    return [finding("kubelet_config", f"{name}:/etc/k.yaml", host=name, covers=[name], **same) for name in names]


HERE_DOCUMENT = "cat <<'EOF'\n  indented: <b>&amp;\n# no comment\nEOF"
LONG_COMMAND = "echo " + "long-word " * 40 + "end"


def long_fix():
    steps = (
        by_hand("Choose a member.") + shell(HERE_DOCUMENT, on=Place.NODE, machine="n1") + shell(LONG_COMMAND, "echo 2")
    )
    return risk("Data may go.") + steps + verify(shell("echo worked")) + way_back(shell("echo undone\necho undone too"))


def fleet():
    def entry(name, of):
        first = next(iter(of["findings"]), None)
        return {
            "host": name,
            **{key: of[key] for key in ("verdict", "blocked", "name", "cluster", "target")},
            "counts": {"pass": 4, of["verdict"]: 4},
            "first_finding": first and {key: first[key] for key in ("status", "subject", "message", "remedy")},
            "report": f"{name}/post_upgrade.html",
        }

    refused = finding("node_health", "cluster", "error", message="Connection refused.", remedy="Start the API server.")
    dead = report([refused], cluster=None, target={"version": None, "origin": None})
    clusters = [entry("west", healthy()), {**entry("lab", dead), "report": None}, entry("east", lost_credentials())]
    return {
        "format_version": 1,
        "generated_at": "2026-03-01T12:00:00Z",
        "verdict": "fail",
        "blocked": True,
        "clusters": clusters,
    }


# Fields that hold one of a few fixed words, and so nothing from a cluster.
FIXED = ("status", "place", "verdict", "phase", "state", "scope", "change", "fail_on")


def poisoned(value, text, key=""):
    """`value` with `text` after each text in it that is not a fixed word."""
    if isinstance(value, dict):
        own = {text: text} if key in ("evidence", "ids") else {}
        return {**{name: poisoned(item, text, name) for name, item in value.items()}, **own}
    if isinstance(value, list):
        return [poisoned(item, text, key) for item in value]
    return value + text if isinstance(value, str) and key not in FIXED else value


HOSTILE = (
    "\"' onfocus=alert(1) </title></pre></script><script>alert(1)</script><img src=x onerror=alert(1)> ]]> <!-- &lt;"
    " `a` | **b** _c_ ~~d~~ [e](f) ![g](h)\n```\n# i\n- j\n"
)
