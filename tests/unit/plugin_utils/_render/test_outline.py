from plugins.module_utils._model.fixes import Place, shell
from plugins.plugin_utils._render import outline, tables
from tests.unit.plugin_utils._render.reports import finding, host, lost_credentials, report, row


def on_host(name, **fields):
    return finding(
        "node_config",
        f"{name}:/etc/node.yaml",
        host=name,
        **{"message": "It is missing.", "remedy": shell("reboot", on=Place.HOST), **fields},
    )


def shape(entries):
    return {entry.title: shape(entry.symptoms) for entry in entries}


def test_each_tree_is_in_one_section():
    sections = outline.outline_of(lost_credentials())
    assert shape(sections.causes) == {
        "master-1:/etc/origin/master/master.env": {
            "Pod/kube-system/master-controllers-master-1": {
                "DaemonSet/openshift-sdn/sdn and DaemonSet/openshift-sdn/ovs": {}
            }
        }
    }
    assert shape(sections.unchecked) == {"node-1": {}}
    assert shape(sections.warnings) == {"node-2:/var": {}}
    assert shape(sections.waived) == {"PodDisruptionBudget/shop/db": {}}


def test_the_same_finding_on_200_hosts_is_one_entry_with_all_their_symptoms():
    causes = [on_host(f"n{number}") for number in range(200)]
    symptoms = [finding(subject=f"Node/{cause['host']}", cause=cause) for cause in causes]
    [entry] = outline.outline_of(report(causes + symptoms)).causes
    assert entry.title == "/etc/node.yaml on 200 hosts"
    assert entry.covers == {"Hosts": [f"n{number}" for number in range(200)]}
    assert (entry.explains, entry.fix.label()) == (200, "Fix on each host")


def test_findings_that_differ_in_what_to_do_stay_apart():
    others = [{"remedy": "ls"}, {"message": "It is empty."}, {"change": "existing"}, {"blocking": False}]
    findings = [on_host("a"), *(on_host(f"n{number}", **fields) for number, fields in enumerate(others))]
    assert len(outline.outline_of(report(findings)).causes) == 5


def test_one_reason_for_twenty_checks_is_one_entry():
    down = [finding(f"check{number}", "cluster", "error", code="unreadable") for number in range(20)]
    [entry] = outline.outline_of(report(down)).unchecked
    assert len(entry.checks) == 20


def test_a_waived_or_mild_cause_does_not_hide_a_failing_symptom():
    for cause in (finding(waiver="Known."), finding(status="warn"), finding(status="unknown")):
        sections = outline.outline_of(report([cause, finding("workloads", "Pod/a/b", cause=cause)]))
        assert shape(sections.causes) == {"Node/a": {"Pod/a/b": {}}}


def test_what_stops_the_play_comes_before_what_is_excused():
    findings = [finding(blocking=False, change="existing"), finding(subject="Node/b", change="new")]
    assert list(shape(outline.outline_of(report(findings)).causes)) == ["Node/b", "Node/a"]


def test_having_read_the_wrong_cluster_comes_before_what_was_found_there():
    findings = [finding(), finding("upgrade_guard", "inventory", "error", code="wrong_cluster")]
    assert list(shape(outline.outline_of(report(findings)).causes)) == ["inventory", "Node/a"]


def test_no_finding_is_lost_to_a_cycle_a_dangling_link_or_a_long_chain():
    chain = [finding(subject="Node/0", caused_by="node_health:broken:Node/2999")]
    for number in range(1, 3000):
        chain.append(finding(subject=f"Node/{number}", cause=chain[-1]))
    itself = finding(subject="Node/self", caused_by="node_health:broken:Node/self")
    roots = outline.outline_of(report([*chain, itself, finding(caused_by="gone")])).causes
    assert [root.explains for root in roots] == [2999, 0, 0]


def test_a_row_in_trouble_without_a_finding_is_still_told():
    rows = [row("host_disk", "unknown", f"n{number}", "Its turn has not come.") for number in range(3)]
    [entry] = outline.outline_of(report(rows=rows)).unchecked
    assert (entry.first["message"], entry.hosts) == ("Its turn has not come.", ["n0", "n1", "n2"])


def test_a_common_fault_does_not_bury_a_rare_one():
    findings = [*(finding(subject=f"Node/{number}") for number in range(50)), finding("etcd", "Pod/etcd")]
    entries = outline.varied(outline.outline_of(report(findings)).causes)
    assert (entries[3].title, len(entries)) == ("Pod/etcd", 51)


def test_the_grid_merges_hosts_with_the_same_results_and_puts_trouble_first():
    names = [f"n{number}" for number in range(40)]
    rows = [row("node_config", host=name) for name in names]
    grid = tables.host_grid(report([on_host("n7")], rows, hosts=[*map(host, names), host("silent")]))
    assert [(r.hosts[0], len(r.hosts)) for r in grid.rows] == [("n7", 1), ("silent", 1), ("n0", 39)]


def test_the_comparison_holds_what_changed_in_either_direction():
    changed = {r.id: (r.before, r.after) for r in tables.comparison(lost_credentials())}
    assert changed["control_plane"] == ("pass", "fail")
    assert changed["node_health"] == ("warn", "pass")
    assert "api_services" not in changed
