import shutil

import pytest

from plugins.module_utils._model.findings import Finding
from plugins.module_utils._run.host import collect
from tests.unit.harness import codes
from tests.unit.staged_host import KUBEADM_NODE, SHELLS, StagedHost, compare, status

SYNCED, UNSYNCED = "echo 'System clock synchronized: yes'", "echo 'NTP synchronized: no'"


def compared(**readings):
    """Each reading is (low, high), or (low, high, synchronized)."""
    keys = ("low", "high", "synchronized")
    results = {
        name: {"observations": {"checks": {"host_clock": {"node": name, "limit": 2, "synchronized": True}}}}
        for name in readings
    }
    for name, reading in readings.items():
        results[name]["observations"]["checks"]["host_clock"].update(zip(keys, reading, strict=False))
    return compare("host_clock", results)


@pytest.mark.parametrize(
    ("tools", "verdict"),
    [
        ({"timedatectl": SYNCED}, "pass"),
        ({"timedatectl": "echo 'NTP synchronized: yes'"}, "pass"),
        ({"timedatectl": UNSYNCED}, "warn"),
        ({"timedatectl": UNSYNCED, "chronyc": "echo 'Leap status     : Normal'"}, "pass"),
        ({"chronyc": "echo 'Leap status     : Not synchronised'"}, "warn"),
        ({"timedatectl": "echo Failed to connect to bus; exit 1"}, "unknown"),
    ],
)
def test_the_state_of_time_sync(tmp_path, tools, verdict):
    result = StagedHost(tmp_path, KUBEADM_NODE | {"/etc/chrony.conf": "x"}).tools(**tools).check("host_clock")
    assert status(result) == verdict
    assert (("not_synchronized", "warn") in codes(result)) == (verdict == "warn")


def test_a_host_without_chrony_is_not_told_to_use_it(tmp_path):
    (finding,) = StagedHost(tmp_path, KUBEADM_NODE).tools(timedatectl=UNSYNCED).check("host_clock")["findings"]
    assert ("timesync-status" in finding["remedy"], "chronyc" in finding["remedy"]) == (True, False)


def test_without_a_tool_sync_is_unknown_but_the_clock_is_still_read(tmp_path):
    result = StagedHost(tmp_path, KUBEADM_NODE).check("host_clock")
    assert (status(result), result["checks"][0]["reason"]) == ("unknown", "The host has no timedatectl command.")
    assert result["observations"]["checks"]["host_clock"]


@pytest.mark.parametrize("shell", SHELLS)
def test_hosts_read_at_different_moments_agree_and_the_skewed_one_is_named(tmp_path, shell):
    hosts = {name: StagedHost(tmp_path / name, KUBEADM_NODE, shell).tools(timedatectl=SYNCED) for name in "abc"}
    hosts["b"].tools(date=f'exec {shutil.which("date")} -d "10 minutes ago" "$@"')
    (finding,) = compare("host_clock", {name: host.check("host_clock", name=name) for name, host in hosts.items()})
    assert (finding.code.name, finding.host) == ("skewed", "b")
    assert "minutes behind that of a and c" in finding.message


def test_a_slow_probe_does_not_blur_the_reading(tmp_path):
    staged = StagedHost(tmp_path, KUBEADM_NODE)
    host = collect(staged.access(), ["sleep 1 &"])
    stamps = host.said("clock")
    assert float(stamps["last"]) - float(stamps["first"]) >= 1


def test_a_slow_connection_is_no_skew_and_hides_none_in_others():
    assert compared(a=(-0.1, 0.1), b=(-0.1, 0.1), slow=(-0.2, 25)) == []
    assert [event.host for event in compared(slow=(-25, 25), a=(0, 0.1), b=(0, 0.1), odd=(20, 20.1))] == ["odd"]


def test_the_controllers_wrong_clock_is_no_hosts_fault():
    (note,) = compared(a=(3600, 3600.2), b=(3600.1, 3600.3))
    assert not isinstance(note, Finding)
    assert "controller" in note.text


def test_the_majority_wins_over_the_controller():
    events = compared(a=(3600, 3600.2), b=(3600, 3600.2), c=(0, 0.2))
    assert [event.host for event in events if isinstance(event, Finding)] == ["c"]


def test_between_two_hosts_time_sync_decides_and_then_the_controller():
    assert compared(a=(0, 0.1, False), b=(600, 600.1, True))[0].host == "a"
    assert compared(a=(600, 600.1), b=(0, 0.1))[0].host == "a"
    assert "Nothing shows which side is right" in compared(a=(600, 600.1), b=(900, 900.1))[0].message
