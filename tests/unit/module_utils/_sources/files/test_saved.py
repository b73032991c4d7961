import json

import pytest

from plugins.module_utils._evidence import kinds
from tests.unit.module_utils._sources.files.samples import (
    NotCarried,
    Unreadable,
    daemon_set,
    item,
    kind_of,
    listing,
    names,
    pod,
    single,
)

PODS, DAEMON_SETS, NODES = kinds.PODS, kinds.DAEMON_SETS, kinds.NODES
OWNED = {"ownerReferences": [{"apiVersion": "apps/v1", "kind": "DaemonSet", "name": "agent"}]}


def test_files_of_any_name_and_encoding_among_other_files(opened):
    source = opened(
        {
            "a/out.txt": ("$ oc get pods -o yaml\n" + listing(pod("one"))).encode("utf-16"),
            "b/no-extension": json.dumps(
                {"kind": "PodList", "items": [{"metadata": {"name": "two", "namespace": "z"}}]}
            ),
            "notes.md": "It broke: twice: at night\n",
            "inventory.yml": "all: {hosts: {}}\n",
            "picture.png": b"\x89PNG\0\xff",
            "._pods.yaml": b"\0\5\x16\7",
        }
    )
    assert (source.layout, names(source, PODS)) == ("saved", ["one", "two"])
    with pytest.raises(NotCarried, match="kubectl get nodes -o yaml"):
        source.objects(NODES)


def test_openshift_3_api_versions_reach_the_parser(opened):
    config = item("DeploymentConfig", "router", "default", spec={"image": "openshift3/ose-haproxy-router:v3.7"})
    source = opened({"all.yaml": listing(daemon_set("sync", api_version="extensions/v1beta1"), config)})
    assert source.objects(DAEMON_SETS)[0]["apiVersion"] == "extensions/v1beta1"
    assert names(source, kinds.DEPLOYMENT_CONFIGS) == ["router"]
    assert source.platform_hint() == "openshift3"


@pytest.mark.parametrize(
    ("files", "whole"),
    [
        ({"all.yaml": listing(daemon_set("a"), daemon_set("b", "idle"), pod("a-1"))}, "all"),
        ({"all.yaml": listing(daemon_set("a"), pod("a-1"))}, {"shop"}),
        ({"a.yaml": listing(pod("a")), "b.yaml": listing(pod("b", "bank"))}, {"shop", "bank"}),
        ({"ds.yaml": listing(daemon_set("a"), daemon_set("b", "bank")), "one.yaml": single(pod("a-1"))}, set()),
        ({"both.yaml": single(daemon_set("a")) + "---\n" + single(pod("a-1"))}, set()),
        ({"ds.yaml": listing(daemon_set("a"), daemon_set("b", "bank")), "pods.yaml": listing()}, "all"),
        ({"ds.yaml": listing(daemon_set("a")), "pods.yaml": listing()}, set()),
    ],
)
def test_which_namespaces_have_all_their_pods(opened, files, whole):
    coverage = opened(files).coverage(PODS)
    assert (coverage.namespaces if coverage.gap else "all") == whole


@pytest.mark.parametrize(
    ("name", "above", "whole"),
    [
        ("pods.yaml", "$ oc get pods -A -o yaml\n", "all"),
        ("pods.yaml", "$ oc get pods -n shop -o yaml\n", {"shop"}),
        ("pods.yaml", "[me@box ~]$ kubectl --namespace=bank get pods -o yaml\n", {"bank"}),
        ("pods.yaml", "# kubectl get pods -o yaml\n", set()),
        ("pods.yaml", "No resources found in shop namespace.\n", {"shop"}),
        ("shop/pods.yaml", "", {"shop"}),
        ("pods_bank.yaml", "", {"bank"}),
    ],
)
def test_an_empty_list_answers_only_for_where_it_looked(opened, name, above, whole):
    files = {"ds.yaml": listing(daemon_set("a"), daemon_set("b", "bank")), name: above + listing()}
    coverage = opened(files).coverage(PODS)
    assert (coverage.namespaces if coverage.gap else "all") == whole


@pytest.mark.parametrize(
    ("name", "log"),
    [
        ("operator.log", f"applying\n{single(pod('quoted'))}applied: it: twice\n"),
        ("pod.log", f"applying\n{single(pod('quoted'))}"),
        ("kubelet.txt", f"I0301 12:00:00.1 1 a.go:1] up\nI0301 12:00:01.1 1 a.go:2] got\n{single(pod('quoted'))}"),
        ("job-output", f"2030-01-01T00:00:00Z applying:\n{listing(pod('quoted'))}2030-01-01T00:00:01Z done: a: b\n"),
    ],
)
def test_a_log_that_quotes_objects_costs_nothing_and_adds_none(opened, name, log):
    assert names(opened({"all.yaml": listing(pod("real")), name: log}), PODS) == ["real"]


def test_a_terminals_record_is_read_although_it_is_named_as_a_log(opened):
    files = {"a.log": listing(pod("listed")), "b.log": "$ oc get pod alone -o yaml\n" + single(pod("alone"))}
    assert names(opened(files), PODS) == ["alone", "listed"]


def test_daemonsets_without_their_pods_do_not_carry_pods(opened):
    with pytest.raises(NotCarried):
        opened({"ds.yaml": listing(daemon_set("a"), daemon_set("b", "bank"))}).objects(PODS)


def test_one_node_is_not_all_nodes_but_one_cluster_version_is(opened):
    version = item("ClusterVersion", "version", api_version="config.openshift.io/v1")
    source = opened({"node.yaml": single(item("Node", "a")), "cv.yaml": single(version)})
    assert source.coverage(NODES).gap
    assert not source.coverage(NODES.where(name="a")).gap
    assert not source.coverage(kinds.CLUSTER_VERSIONS).gap
    assert source.platform_hint() == "openshift4"


def test_narrowing_tells_none_from_not_carried(opened):
    source = opened({"x.yaml": listing(pod("a", metadata={"labels": {"app": "a"}}), pod("b"))})
    assert names(source, PODS.where(label_selector="app=a")) == ["a"]
    assert names(source, PODS.where(namespace="shop", name="c")) == []
    with pytest.raises(NotCarried):
        source.objects(PODS.where(namespace="bank"))


def test_an_object_saved_twice_counts_as_it_was_last(opened):
    old, new = (pod("a", metadata={"resourceVersion": n}, status={"phase": n}) for n in ("9", "10"))
    assert [each.phase for each in opened({"a.yaml": listing(new), "b.yaml": single(old)}).objects(PODS)] == ["10"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("x.txt", listing(pod("a", metadata=OWNED)) + "  ]: [\n"),
        ("x.txt", listing(pod("a", metadata=OWNED), pod("b")).partition("kind: List")[0]),
        ("x.txt", json.dumps({"items": [pod("a", metadata=OWNED)]}, indent=4)[:-20]),
        ("x.yaml", "apiVersion: v1\nkind: Pod\nmetadata:\n  labels:\n"),
        ("x.yaml", listing(pod("a"), "text")),
        ("x.yaml", listing(pod("a"), item("Pod.", "b"))),
        ("pods.yaml", b"\xff\xfe\xfd"),
        ("pods.json", ""),
        ("pods.yaml", "NAME   READY\nweb    1/1\n"),
    ],
)
def test_a_damaged_file_costs_only_its_own_kind(opened, name, content):
    source = opened({name: content, "good.yaml": listing(daemon_set("agent"), pod("c"))})
    assert names(source, DAEMON_SETS) == ["agent"]
    with pytest.raises(NotCarried):
        source.objects(NODES)
    with pytest.raises(Unreadable, match=name):
        source.objects(PODS)


def test_a_file_of_which_nothing_is_known_is_blamed_for_what_is_missing(opened):
    source = opened({"x.yaml": "{[", "good.yaml": listing(pod("a"))})
    assert names(source, PODS) == ["a"]
    with pytest.raises(Unreadable, match=r"x\.yaml"):
        source.objects(NODES)


def test_custom_kinds_see_every_field_and_need_no_scope(opened):
    node = item("Node", "a", metadata={"managedFields": [{"manager": "m"}]}, status={"images": ["i"]})
    networks = [item("Network", "cluster", api_version=f"{group}.openshift.io/v1") for group in ("config", "operator")]
    source = opened({"x.yaml": listing(node, *networks)})
    assert source.objects(NODES)[0]["status"] == {}
    assert source.objects(kind_of("Node").where(namespace="shop")) == [node]
    assert source.objects(kind_of("Network", "", "operator.openshift.io/v1")) == networks[1:]
    with pytest.raises(Unreadable, match="api_version"):
        source.objects(kind_of("Network"))


def test_now_is_the_newest_time_that_is_no_deadline(opened):
    times = {"creationTimestamp": "2020-01-01T00:00:00Z", "deletionTimestamp": "2020-01-09T00:00:00Z"}
    status = {"conditions": [{"lastTransitionTime": "2020-01-02T02:00:00+02:00"}]}
    assert str(opened({"x": single(pod("a", metadata=times, status=status))}).now()) == "2020-01-02 00:00:00+00:00"


def test_saved_versions_and_logs(opened):
    source = opened(
        {
            "pods.yaml": listing(pod("a")),
            "version.json": json.dumps(
                {"clientVersion": {"gitVersion": "v1.30.0"}, "serverVersion": {"gitVersion": "v1.9.1"}}
            ),
            "openshift": '{"major": "3", "gitVersion": "v3.9.30"}',
            "namespaces/shop/pods/a/c/c/logs/current.log": "2020-01-01T00:00:00.123Z panic\n",
        }
    )
    assert json.loads(source.document(kinds.KUBERNETES_VERSION))["gitVersion"] == "v1.9.1"
    assert json.loads(source.document(kinds.OPENSHIFT3_VERSION))["gitVersion"] == "v3.9.30"
    assert source.log_tail("shop", "a", "c", False) == "panic\n"
    with pytest.raises(NotCarried):
        source.route_document("host", "/", "")


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"empty": None}, "not recognised|is empty"),
        ({"notes.txt": "hello\n"}, "not recognised"),
        ({"config": "apiVersion: v1\nkind: Config\nusers: []\n"}, "not recognised"),
        ({"capture.tar.gz": b"\x1f\x8b"}, "archive capture.tar.gz itself"),
        ({"pods.yaml": listing()}, "empty List"),
        ({"pods.yaml": "kind: Pod\n a: [\n"}, r"pods.yaml .* not valid YAML \(line 2\)"),
    ],
)
def test_a_source_without_objects_is_refused(opened, files, said):
    with pytest.raises(Unreadable, match=said):
        opened(files)


def test_a_missing_or_empty_path_is_refused(opened, tmp_path):
    (tmp_path / "file").touch()
    (tmp_path / "folder").mkdir()
    for name, said in (("nothing", "does not exist"), ("file", "is empty"), ("folder", "is empty")):
        with pytest.raises(Unreadable, match=f"{name} {said}"):
            opened(tmp_path / name)


def test_an_object_with_items_of_its_own_keeps_them(opened):
    menu = {**item("Node", "a"), "items": [{"kind": "Pod", "metadata": {"name": "no-pod"}}, "text"]}
    assert opened({"node.yaml": single(menu)}).objects(NODES)[0]["items"] == menu["items"]


def test_items_of_a_list_may_be_aliased(opened):
    text = """kind: NodeList
items: &all
- &first {metadata: {name: a}}
- {<<: *first, metadata: {name: b}}
---
kind: Node
metadata: {name: c}
spec: {peers: *all}
"""
    nodes = opened({"nodes.yaml": text}).objects(NODES)
    assert [peer["metadata"]["name"] for peer in nodes[2]["spec"]["peers"]] == ["a", "b"]
