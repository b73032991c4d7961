import pytest

from plugins.module_utils._evidence import kinds, needs
from plugins.module_utils._evidence.identity import _carried
from plugins.module_utils._sources.files import store as store_module
from tests.unit.module_utils._sources.files.samples import (
    NotCarried,
    Unreadable,
    item,
    kind_of,
    listing,
    names,
    pod,
    single,
)

PODS = kinds.PODS
CLAIMS = kind_of("PersistentVolumeClaim", "persistentvolumeclaims", "v1")
REQUESTS = kind_of(
    "CertificateSigningRequest", "certificatesigningrequests", "certificates.k8s.io/v1", namespaced=False
)
OPERATOR = item("ClusterOperator", "etcd", api_version="config.openshift.io/v1")
CLUSTER = "cluster-scoped-resources"
FILES = {
    "version": "openshift/must-gather\n",
    "timestamp": "2021-08-03 12:11:56.915 +0200 CEST m=+1.6\n2021-08-03 12:44:13.63 +0200 CEST m=+138.3\n",
    "etcd_info/member_list.json": "{}",
    f"{CLUSTER}/config.openshift.io/clusteroperators.yaml": listing(OPERATOR, of="ClusterOperator"),
    f"{CLUSTER}/config.openshift.io/clusteroperators/etcd.yaml": "a second copy, which must not be read: [",
    f"{CLUSTER}/core/nodes/a.yaml": single(item("Node", "a")),
    f"{CLUSTER}/apiregistration.k8s.io/apiservices/v1.x.yaml": single(item("APIService", "v1.x")),
    "namespaces/one/one.yaml": single(item("Namespace", "one")),
    "namespaces/one/core/pods.yaml": listing(pod("a", "one"), pod("b", "one"), of="Pod"),
    "namespaces/one/core/persistentvolumeclaims.yaml": listing(of="PersistentVolumeClaim"),
    "namespaces/one/pods/a/a.yaml": single(pod("a", "one")),
    "namespaces/one/pods/a/c/c/logs/previous.log": "2021-08-03T09:26:39.812571965Z old\n" * 50_000,
    "namespaces/two/pods/c/c.yaml": single(pod("c", "two")),
}


def gathered(files=FILES, image="must-gather.local.1/quay-io-image"):
    return {f"{image}/{path}": content for path, content in files.items()}


def test_each_object_comes_once_from_all_images(opened):
    other = {"namespaces/one/core/pods.yaml": "[", "namespaces/odf/core/pods.yaml": listing(pod("d", "odf"), of="Pod")}
    source = opened(gathered() | gathered(other, "must-gather.local.1/a-plugin"))
    assert (source.layout, source.platform_hint()) == ("must-gather", "openshift4")
    assert names(source, PODS) == ["a", "b", "c", "d"]
    assert names(source, kinds.CLUSTER_OPERATORS) == ["etcd"]
    assert names(source, kinds.NAMESPACES) == ["one"]
    assert source.coverage(PODS).namespaces == {"one", "odf"}
    assert str(source.now()) == "2021-08-03 10:11:56+00:00"


def test_none_exist_is_not_the_same_as_not_carried(opened):
    source = opened(gathered())
    assert source.objects(REQUESTS) == source.objects(CLAIMS.where(namespace="one")) == []
    assert [bool(source.coverage(kind).gap) for kind in (REQUESTS, kinds.NODES, kinds.API_SERVICES)] == [0, 0, 1]
    for kind in (CLAIMS.where(namespace="two"), kinds.DAEMON_SETS, kinds.API_SERVICES.where(name="v1.y")):
        with pytest.raises(NotCarried):
            source.objects(kind)


def test_inspect_promises_nothing_that_it_was_not_asked_for(opened):
    source = opened({path: text for path, text in FILES.items() if path.startswith(("namespaces", CLUSTER))})
    assert source.layout == "inspect"
    assert source.coverage(kinds.NODES).gap
    with pytest.raises(NotCarried):
        source.objects(REQUESTS)


@pytest.mark.parametrize(
    "damage",
    ["", "garbage", "a: [", b"\xff\0", FILES["namespaces/one/core/pods.yaml"][:90], "---\n" + single(pod("a"))[:-2]],
)
def test_a_corrupt_file_costs_only_the_kinds_that_need_it(opened, damage):
    source = opened(gathered(FILES | {"namespaces/one/core/pods.yaml": damage}))
    for kind in (PODS, PODS.where(name="z")):
        with pytest.raises(Unreadable, match=r"namespaces/one/core/pods\.yaml"):
            source.objects(kind)
    assert names(source, PODS.where(namespace="two")) == ["c"]
    assert names(source, kinds.NODES) == ["a"]


def test_an_object_is_parsed_once_however_its_kind_is_narrowed(opened, monkeypatch):
    store, texts = store_module, []
    parse = store.load_saved_output
    monkeypatch.setattr(
        store, "load_saved_output", lambda text, name, pack: texts.append(text) or parse(text, name, pack)
    )
    source = opened(gathered())
    for kind in (PODS.where(name="b"), PODS.where(namespace="one"), PODS, kind_of("Secret", "secrets", "v1")):
        _carried(lambda kind=kind: source.objects(kind))
    assert [sum(f"name: {name}\n" in text for text in texts) for name in "abc"] == [1, 1, 1]


def test_selectors_narrow_as_the_server_does(opened):
    secrets = [
        item("Secret", "token", "shop", type="token"),
        item("Secret", "copy", "shop", metadata={"labels": {"copied": "x"}}, type="tls"),
        item("Secret", "tls", "shop", metadata={"annotations": {"copied": "x", "type": "token"}}, type="tls"),
    ]
    source = opened({"namespaces/shop/core/secrets.yaml": listing(*secrets, of="Secret")})
    kind = kind_of("Secret", "secrets", "v1")
    assert names(source, kind.where(field_selector="type!=token")) == ["copy", "tls"]
    assert names(source, kind.where(field_selector="type=token")) == ["token"]
    assert names(source, kind.where(label_selector="!copied")) == ["token", "tls"]
    assert source.objects(kind) == secrets


def test_custom_kinds_are_found_in_either_scope(opened):
    policy = item("NetworkPolicy", "deny", "one", "networking.k8s.io/v1")
    source = opened(gathered(FILES | {"namespaces/one/networking.k8s.io/networkpolicies/deny.yaml": single(policy)}))
    assert source.objects(kind_of("NetworkPolicy")) == [policy]
    assert source.objects(kind_of("ClusterOperator").where(namespace="one")) == [OPERATOR]


def test_documents_and_logs(opened):
    source = opened(gathered())
    assert source.document(needs.Document("members", files=("nothing", "etcd_info/member*.json"))) == "{}"
    assert source.log_tail("one", "a", "c", True) == "old\n" * 1000
    for read in (lambda: source.log_tail("one", "a", "c", False), lambda: source.document(kinds.KUBERNETES_VERSION)):
        with pytest.raises(NotCarried):
            read()


def test_two_captures_in_one_folder_are_refused(opened):
    with pytest.raises(Unreadable, match="more than one capture"):
        opened(gathered() | gathered(image="must-gather.local.2/quay-io-image"))
    with pytest.raises(Unreadable, match="more than one capture"):
        opened(gathered(image="before") | gathered(image="after"))
