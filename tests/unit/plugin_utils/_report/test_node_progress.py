import pytest

from plugins.module_utils._model.errors import Unreadable
from plugins.plugin_utils._report.baseline import new_baseline, save_baseline
from plugins.plugin_utils._report.node_progress import Passage, ProgressFile, note, recall_gate, summary_of

HOSTS = ["a", "b", "c"]


@pytest.fixture
def file(tmp_path):
    save_baseline(tmp_path / "baseline.json", new_baseline("2026-03-01T12:00:00Z"))
    return ProgressFile(tmp_path / "baseline.json", "1.34.3")


def gate(file, host, phase, seen=None, blocked=False, play="first", batch=()):
    observed = {"host": {"disk": f"{seen} on the host"}, "cluster": {"pods": seen}}
    with file.changed() as progress:
        note(progress, Passage(host, f"node-{host}", phase, play, batch or [host], observed), blocked)
    return {state: names for state, names in summary_of(progress, HOSTS).items() if names}


def told(file, host, place="cluster"):
    return recall_gate({"moments": ["after_node"], "baseline": file.baseline, "target_version": None}, host, place)


def test_what_was_seen_before_the_first_drain_outlasts_a_retry_and_leaves_the_baseline_alone(file):
    baseline = file.baseline.read_bytes()
    gate(file, "a", "pre", "refused", blocked=True)
    gate(file, "a", "pre", "full")
    gate(file, "a", "post", blocked=True)
    gate(file, "a", "pre", "drained", play="second")
    assert told(file, "a")["before_node"] == {"pods": "full"}
    assert told(file, "a", "host")["before_node"] == {"disk": "full on the host"}
    assert told(file, "b")["before_node"] == {}
    assert file.baseline.read_bytes() == baseline


def test_a_node_that_is_done_is_named_to_the_others_and_starts_afresh(file):
    gate(file, "b", "pre", "old")
    gate(file, "b", "post")
    assert gate(file, "a", "post") == {"done": ["b", "a"], "untouched": ["c"]}
    assert (told(file, "c")["done_nodes"], told(file, "a")["done_nodes"]) == (["node-b", "node-a"], ["node-b"])
    gate(file, "b", "pre", "new")
    assert told(file, "b")["before_node"] == {"pods": "new"}


@pytest.mark.parametrize("order", ["ab", "ba"])
def test_a_batch_that_is_refused_stays_untouched_whoever_comes_first(file, order):
    for host in order:
        summary = gate(file, host, "pre", blocked=host == "b", batch="ab")
    assert summary == {"failed": ["b"], "untouched": ["a", "c"]}


@pytest.mark.parametrize(("target", "done"), [(None, ["a"]), ("1.34", ["a"]), ("1.34.4", []), ("1.35", [])])
def test_another_target_is_another_upgrade(file, target, done):
    gate(file, "a", "post")
    assert summary_of(ProgressFile(file.baseline, target).read(), HOSTS)["done"] == done


@pytest.mark.parametrize("change", ["created_at", "closed_at"])
def test_so_is_a_new_or_a_closed_baseline(file, change):
    gate(file, "a", "post")
    save_baseline(file.baseline, new_baseline("2026-03-01T12:00:00Z") | {change: "2026-04-01T12:00:00Z"})
    assert file.read()["hosts"] == {}


@pytest.mark.parametrize("text", ["{", '{"baseline": null, "target": null, "hosts": []}'])
def test_a_corrupt_file_is_named_and_kept(file, text):
    file.path.write_text(text)
    with pytest.raises(Unreadable, match=r"baseline\.nodes\.json cannot be read"):
        gate(file, "a", "pre")
    assert file.path.read_text() == text
