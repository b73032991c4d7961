"""Many clusters in one run: two real control planes, and archives."""

import shutil
import tarfile

import pytest

from tests.lab import ROOT
from tests.lab.control_plane import ControlPlane
from tests.lab.kubelet import Kubelet

DEMO = ROOT / "examples/demo"
ONLY = ["-e", "upgrade_guard_only=node_health,daemonset_images", "-e", "upgrade_guard_retry_timeout=0"]
# An attempt to connect to a host would fail on this.
NO_CONNECTION = {"ansible_ssh_executable": "/bin/false"}


@pytest.fixture(scope="module")
def planes():
    with ControlPlane(controllers=False) as east, ControlPlane("1.33", controllers=False) as west:
        for plane in (east, west):
            Kubelet(plane).add_node("node-1")
        yield {"east": east, "west": west}


def by_host(run):
    return {entry["host"]: entry for entry in run.report("fleet")["clusters"]}


def saved(folder, *names):
    """An inventory of healthy saved clusters."""
    hosts = {}
    for number, name in enumerate(names):
        hosts[name] = {"upgrade_guard_source": shutil.copytree(DEMO / "before", folder / f"saved-{number}")}
    return {"all": {"hosts": hosts, "vars": dict(NO_CONNECTION)}}


def test_two_hosts_that_reach_one_cluster_are_an_error(planes, ansible):
    east, west = planes.values()
    hosts = {
        "one": {"upgrade_guard_kubeconfig": east.kubeconfig},
        "same": {"upgrade_guard_kubeconfig": east.cert_kubeconfig},
        "other": {"upgrade_guard_kubeconfig": west.kubeconfig},
    }
    run = ansible.run("fleet", inventory={"all": {"hosts": hosts}}, args=[*ONLY, "-e", "upgrade_guard_fail_on=[]"])
    clusters = by_host(run)
    assert run.rc == 2
    assert {host: entry["verdict"] for host, entry in clusters.items()} == {
        "one": "error",
        "same": "error",
        "other": "pass",
    }
    assert "the same cluster as same" in clusters["one"]["first_finding"]["message"]
    assert clusters["other"]["report"] == "clusters/other/diagnose.html"
    assert not list(ansible.folder.rglob("baseline.json"))


def test_the_example_before_and_after_one_cluster_dies(planes, ansible):
    example = shutil.copytree(ROOT / "examples/fleet", ansible.folder / "fleet")
    (example / "kubeconfigs").mkdir()
    for name, plane in planes.items():
        shutil.copy(plane.kubeconfig, example / "kubeconfigs" / name)
    with tarfile.open(example / "remote-site.tar.gz", "w:gz") as archive:
        archive.add(DEMO / "after", "saved")

    def run(phase):
        args = [*ONLY, "-e", f"upgrade_guard_phase={phase}", "--become"]
        return ansible.run("fleet", inventory=example / "inventory.yml", extra_vars=NO_CONNECTION, args=args)

    before = run("pre")
    verdicts = {host: (entry["verdict"], entry["blocked"]) for host, entry in by_host(before).items()}
    assert before.rc == 0
    assert verdicts == {"east": ("pass", False), "west": ("pass", False), "remote-site": ("fail", False)}
    for name, plane in planes.items():
        assert before.report(f"clusters/{name}/baseline")["identity"]["name"] == f"127.0.0.1:{plane.port}"

    planes["west"].kill_apiserver()
    after = run("post")
    planes["west"].start_apiserver()
    clusters = by_host(after)
    assert after.rc == 2
    assert [host for host, entry in clusters.items() if entry["blocked"]] == ["west"]
    assert "connection refused" in clusters["west"]["first_finding"]["message"]
    assert clusters["east"]["verdict"] == "pass"
    assert after.report("clusters/east/post_upgrade")["baseline"]["checks"]
    page = (ansible.folder / "upgrade-guard/fleet.html").read_text()
    for entry in clusters.values():
        assert f'href="{entry["report"]}"' in page
        assert (ansible.folder / "upgrade-guard" / entry["report"]).exists()


def test_mistakes_cost_only_their_own_cluster_and_stop_the_next_play(ansible):
    mistakes = {
        "misspelt": ({"upgrade_guard_kubconfig": "x"}, "Did you mean upgrade_guard_kubeconfig?"),
        "undefined": ({"upgrade_guard_context": "{{ nope }}"}, "'nope' is undefined"),
        "phase": ({"upgrade_guard_phase": "prre"}, "Did you mean pre?"),
        "number": ({"upgrade_guard_request_timeout": "soon"}, "request_timeout"),
        "check": ({"upgrade_guard_skip": "node_helth"}, "Did you mean node_health?"),
        "shared-1": ({"upgrade_guard_baseline": "one.json"}, "same file as for shared-2"),
        "shared-2": ({"upgrade_guard_baseline": "./one.json"}, "same file as for shared-1"),
    }
    inventory = saved(ansible.folder, "good", *mistakes)
    inventory["all"]["vars"] |= {"upgrade_guard_phase": "pre", "upgrade_guard_fail_on": []}
    inventory["all"]["hosts"]["good"]["upgrade_guard_scope"] = "{{ unset | default(omit) }}"
    for host, (variables, _message) in mistakes.items():
        inventory["all"]["hosts"][host] |= variables
    upgrade = {"hosts": "all:localhost", "gather_facts": False, "tasks": [{"debug": {"msg": "UPGRADING"}}]}

    run = ansible.run([{"import_playbook": "upgrade_guard.cluster.fleet"}, upgrade], inventory=inventory, args=ONLY)

    clusters = by_host(run)
    assert (run.rc, clusters["good"]["verdict"]) == (2, "pass")
    assert "UPGRADING" not in run.output
    for host, (_variables, message) in mistakes.items():
        assert clusters[host]["blocked"], host
        assert message in clusters[host]["first_finding"]["message"]


def test_odd_names_stay_inside_the_report_folder(ansible):
    names = ["../../up", str(ansible.folder / "absolute"), "..", "a/b", "a-b", "ü <b>", "x" * 300, "fleet.json"]
    run = ansible.run("fleet", inventory=saved(ansible.folder, *names), args=ONLY)
    pages = sorted(ansible.folder.rglob("diagnose.html"))
    assert run.rc == 0
    assert [page.parent.parent for page in pages] == [ansible.folder / "upgrade-guard/clusters"] * len(names)


def test_tags_do_not_skip_it_and_limit_leaves_the_others_unknown(ansible):
    inventory = saved(ansible.folder, "a", "b")
    run = ansible.run("fleet", inventory=inventory, args=[*ONLY, "--tags", "other", "--limit", "b"])
    assert {host: entry["verdict"] for host, entry in by_host(run).items()} == {"a": "unknown", "b": "pass"}
    assert run.report("fleet")["verdict"] == "unknown"


def test_an_empty_inventory_fails(ansible):
    run = ansible.run("fleet")
    assert (run.rc, run.report("fleet")["verdict"]) == (2, "error")


@pytest.mark.parametrize("playbook", ["fleet", "pre_upgrade", "post_upgrade", "diagnose", "bootstrap"])
def test_an_empty_inventory_fails_under_limit(ansible, playbook):
    run = ansible.run(playbook, args=["--limit", "east"])
    assert run.rc != 0
    assert "The inventory is empty" in run.output


def test_the_console_takes_one_line_for_a_cluster_and_a_bounded_summary(ansible):
    hosts = {f"c{n}": {"upgrade_guard_source": f"absent-{n}"} for n in range(20)}
    run = ansible.run("fleet", inventory={"all": {"hosts": hosts}}, args=ONLY)
    progress, _, rest = run.output.partition("== Fleet check")
    assert len(progress.splitlines()) < len(hosts) + 10
    assert len(rest.partition("=" * 100)[0].splitlines()) < 50
    assert len(by_host(run)) == len(hosts)
