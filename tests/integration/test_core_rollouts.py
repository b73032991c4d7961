"""The rollout checks on real controllers: each fault is made, named, fixed as printed, and gone."""

import pytest

from plugins.module_utils._run.cluster import check_cluster
from tests.lab.kubelet import IMAGE_PULL, RUNNING
from tests.unit.harness import codes

OLD, NEW = "registry.example.com/openshift3/ose:v3.7", "registry.example.com/openshift3/broker:v3.9.3"
ON_DELETE = {"updateStrategy": {"type": "OnDelete"}}


@pytest.fixture(scope="module", autouse=True)
def nodes(kubelet):
    kubelet.fate = lambda pod: IMAGE_PULL if pod["spec"]["containers"][0]["image"].endswith("typo") else RUNNING
    for name in ("node-1", "node-2"):
        kubelet.add_node(name)


class App:
    """One workload, in a namespace of its own."""

    def __init__(self, cluster, kubelet, namespace):
        self.cluster, self.kubelet, self.namespace = cluster, kubelet, cluster.namespace(namespace)

    def start(self, kind, **spec):
        labels = {"app": "app"}
        template = {"metadata": {"labels": labels}, "spec": {"containers": [{"name": "main", "image": OLD}]}}
        spec |= {"selector": {"matchLabels": labels}, "template": template}
        metadata = {"name": "app", "namespace": self.namespace}
        self.item = self.cluster.apply({"apiVersion": "apps/v1", "kind": kind, "metadata": metadata, "spec": spec})
        self.kubelet.roll_out(self.item)

    def set_image(self, image):
        self.cluster.patch(
            self.item, {"spec": {"template": {"spec": {"containers": [{"name": "main", "image": image}]}}}}
        )

    def findings(self, options=None, **params):
        check = "daemonset_images" if self.item["kind"] == "DaemonSet" else "workload_rollouts"
        params |= {"kubeconfig": str(self.cluster.kubeconfig), "only": [check], "check_options": {check: options}}
        result = check_cluster(params, environ={})
        assert result["checks"][0]["examined"], result
        return [f for f in result["findings"] if f"/{self.namespace}/" in f["subject"] or f["status"] == "error"]

    def settles_on(self, *wanted, **params):
        """Let the controllers work until the findings have these codes."""
        seen = []

        def arrived():
            seen[:] = self.findings(**params)
            return [finding["code"] for finding in seen] == list(wanted)

        try:
            self.kubelet.settle(arrived, timeout=60)
        except TimeoutError:
            pytest.fail(f"Wanted {wanted}, but it stays at {seen}")
        return seen

    def fix(self, finding, **params):
        with self.kubelet:
            self.cluster.shell(finding["remedy"])
        self.settles_on(**params)

    def images(self):
        return set(self.cluster.kubectl("get", "pods", "-n", self.namespace, "-o", "jsonpath={..image}").split())


@pytest.fixture
def app(control_plane, kubelet, request):
    app = App(control_plane, kubelet, request.node.name.replace("_", "-")[:60].strip("-"))
    yield app
    control_plane.delete(app.item)


def run_module(ansible, app, **options):
    options |= {"kubeconfig": app.cluster.kubeconfig, "namespace": app.namespace, "name": "app"}
    return ansible.run_module("daemonset_images", options)


def test_bug_1540521_on_delete(app, ansible):
    app.start("DaemonSet", **ON_DELETE)
    app.set_image(NEW)
    app.settles_on("on_delete")

    # A wait that cannot help would outlast the run's own time limit.
    result = run_module(ansible, app, wait_timeout=3600)
    assert (result["failed"], result["changed"], codes(result)) == (True, False, [("on_delete", "fail")])
    assert "ose:v3.7, but the template says broker:v3.9.3" in result["msg"]

    with app.kubelet:
        app.cluster.shell(result["findings"][0]["remedy"])
        result = run_module(ansible, app, wait_timeout=120, expected_tag="v3.9")
    assert (result["failed"], result["verdict"], app.images()) == (False, "pass", {NEW})


def test_bug_1579227_dead_controllers(app, ansible):
    app.start("DaemonSet")
    app.cluster.stop_controller_manager()
    try:
        app.set_image(NEW)
        assert app.cluster.get(app.item)["status"]["updatedNumberScheduled"] == 2
        result = run_module(ansible, app)
        assert (result["failed"], codes(result)) == (True, [("not_observed", "fail")])
        # The remedy's commands only look; the lab's controller manager is no pod, so the test restarts it.
        app.cluster.shell(result["findings"][0]["remedy"])

        params = {"kubeconfig": str(app.cluster.kubeconfig), "only": ["control_plane"]}
        params["check_options"] = {"control_plane": {"lease_grace_seconds": 0}}
        stale = app.cluster.wait_for(lambda: check_cluster(params, environ={})["findings"])
        assert [f["id"] for f in stale] == ["control_plane:lease_stale:Lease/kube-system/kube-controller-manager"]
    finally:
        app.cluster.start_controller_manager()
    with app.kubelet:
        result = run_module(ansible, app, wait_timeout=120)
    assert (result["verdict"], app.images()) == ("pass", {NEW})
    assert check_cluster(params, environ={})["verdict"] == "pass"


def test_a_wait_lasts_until_the_rollout_is_over(app):
    app.start("DaemonSet")
    app.set_image(NEW)
    lines = []

    def let_pods_run(line):
        lines.append(line)
        app.kubelet.roll_out(app.item)

    params = {"kubeconfig": str(app.cluster.kubeconfig), "only": ["daemonset_images"], "wait_timeout": 120}
    params["check_options"] = {"daemonset_images": {"namespace": app.namespace}}
    assert check_cluster(params, environ={}, progress=let_pods_run)["verdict"] == "pass"
    assert f"DaemonSet/{app.namespace}/app" in lines[0]


def test_a_rollback_makes_old_pods_current_again(app):
    app.start("DaemonSet", **ON_DELETE)
    app.cluster.patch(app.item, {"spec": {"template": {"metadata": {"annotations": {"a": "b"}}}}})
    assert "earlier revision" in app.settles_on("on_delete")[0]["message"]
    app.cluster.kubectl("rollout", "undo", "-n", app.namespace, "daemonset/app")
    app.settles_on()


def test_an_image_changed_in_the_pod_fools_the_controller(app):
    app.start("DaemonSet")
    app.cluster.kubectl("set", "image", "pods", "-n", app.namespace, "--all", f"main={NEW}")
    app.fix(*app.settles_on("not_replaced"))
    assert app.images() == {OLD}


def test_a_template_that_was_not_updated(app):
    app.start("DaemonSet")
    options = {"namespace": app.namespace, "expected_image": NEW}
    app.fix(*app.settles_on("wrong_template", options=options), options=options)
    assert app.images() == {NEW}


def test_a_node_whose_pod_is_refused(app):
    app.start("DaemonSet")
    metadata = {"name": "none", "namespace": app.namespace}
    quota = {"apiVersion": "v1", "kind": "ResourceQuota", "metadata": metadata, "spec": {"hard": {"pods": "0"}}}
    app.cluster.apply(quota | {"status": {"hard": {"pods": "0"}, "used": {"pods": "2"}}})
    with app.kubelet:
        app.cluster.kubectl("delete", "pods", "-n", app.namespace, "--field-selector=spec.nodeName=node-2")
    (finding,) = app.settles_on("pods_missing")
    assert finding["evidence"]["nodes"] == ["node-2"]
    app.settles_on("pods_missing", node="node-2")
    assert app.findings(node="node-1") == []
    app.cluster.delete(quota)
    app.fix(finding)


@pytest.mark.parametrize("kind", ["DaemonSet", "Deployment"])
def test_typo(control_plane, kubelet, kind):
    app = App(control_plane, kubelet, f"typo-{kind.lower()}")
    app.start(kind)
    app.set_image(f"{NEW}-typo")
    (finding,) = app.settles_on("stuck_image_pull")
    assert f"{NEW}-typo" in control_plane.shell(finding["remedy"])
    app.fix({"remedy": finding["remedy"].partition("Or go back: ")[2]})
    kubelet.settle(lambda: app.images() == {OLD})


def test_a_paused_deployment(app):
    app.start("Deployment", replicas=2)
    app.cluster.patch(app.item, {"spec": {"paused": True}})
    app.set_image(NEW)
    app.fix(*app.settles_on("paused"))
    app.kubelet.settle(lambda: app.images() == {NEW})


def test_a_stateful_set_on_delete(app):
    app.start("StatefulSet", replicas=2, **ON_DELETE)
    app.set_image(NEW)
    app.fix(*app.settles_on("on_delete"))
    assert app.images() == {NEW}


def test_a_stateful_set_with_a_partition(app):
    app.start("StatefulSet", replicas=2, updateStrategy={"rollingUpdate": {"partition": 1}})
    app.set_image(NEW)
    (finding,) = app.settles_on("partitioned")
    assert finding["evidence"]["pods"] == ["app-0"]
    app.fix(finding)
    assert app.images() == {NEW}


def test_a_workload_lost_between_the_playbooks(app, ansible):
    app.start("Deployment")
    variables = {
        "upgrade_guard_kubeconfig": app.cluster.kubeconfig,
        "upgrade_guard_only": ["regressions", "node_health"],
    }
    assert ansible.run("pre_upgrade", extra_vars=variables).rc == 0
    app.cluster.delete(app.item)
    run = ansible.run("post_upgrade", extra_vars=variables)
    assert run.rc != 0
    found = [finding["id"] for finding in run.report("post_upgrade")["findings"] if finding["check"] == "regressions"]
    assert found == [f"regressions:workload_gone:Deployment/{app.namespace}/app"]


def test_a_dead_api_service(control_plane):
    params = {"kubeconfig": str(control_plane.kubeconfig), "only": ["api_services"]}
    assert check_cluster(params, environ={})["verdict"] == "pass"
    spec = {"group": "dead.example.com", "version": "v1", "groupPriorityMinimum": 100, "versionPriority": 1}
    spec |= {"service": {"namespace": "default", "name": "absent"}, "insecureSkipTLSVerify": True}
    metadata = {"name": "v1.dead.example.com"}
    control_plane.create(
        {"apiVersion": "apiregistration.k8s.io/v1", "kind": "APIService", "metadata": metadata, "spec": spec}
    )

    def explained():
        return [f for f in check_cluster(params, environ={})["findings"] if "ServiceNotFound" in f["message"]]

    (finding,) = control_plane.wait_for(explained)
    assert finding["id"] == "api_services:unavailable:APIService/v1.dead.example.com"
    others = {
        **params,
        "only": [
            "control_plane",
            "api_services",
            "node_health",
            "pod_health",
            "daemonset_images",
            "workload_rollouts",
            "component_versions",
            "regressions",
        ],
    }
    assert "error" not in {row["status"] for row in check_cluster(others, environ={})["checks"]}
    control_plane.shell(finding["remedy"].partition("on purpose: ")[2])
    assert check_cluster(params, environ={})["verdict"] == "pass"
