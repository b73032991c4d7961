import pytest

from plugins.module_utils._checks.openshift4.scc_admission.check import scc_admission
from plugins.module_utils._checks.workloads.pod_health import pod_health
from plugins.module_utils._model.errors import NotCarried
from tests.fixtures import openshift as make
from tests.fixtures import openshift_readiness as ready
from tests.unit.harness import MemorySource, codes, links, run_check

NO_ROOT = "container has runAsNonRoot and image will run as root"
SECCOMP = {"type": "RuntimeDefault"}


def check(*objects, phase="pre"):
    by_name = {item["metadata"]["name"]: item for item in (make.clusterversion(), *ready.default_sccs(), *objects)}
    return run_check(scc_admission, list(by_name.values()), phase, "4.16")


def api_server(by="node-exporter", **fields):
    return ready.admitted("openshift-apiserver", "apiserver-1", by, privileged=True, **fields)


def agent(user="MustRunAsNonRoot", **fields):
    return ready.scc("agent", user, privileged=True, **fields)


def test_the_defaults_pass():
    assert check(api_server()).status == "pass"


@pytest.mark.parametrize(
    ("scc", "pod", "harm"),
    [
        (agent(), api_server(), "forbids root"),
        (agent("RunAsAny", readOnlyRootFilesystem=True), api_server(), "read-only"),
        (
            ready.scc("agent", "MustRunAsRange", priority=10),
            ready.admitted("openshift-config-operator", "openshift-config-operator-1", "anyuid"),
            "forbids root",
        ),
        (
            ready.scc("agent", priority=1, seccompProfiles=["*"], groups=["system:serviceaccounts:openshift-console"]),
            ready.admitted(
                "openshift-console", "c", "restricted-v2", runAsNonRoot=True, runAsUser=1000, seccompProfile=SECCOMP
            ),
            "assigns no user ID",
        ),
    ],
)
def test_an_scc_that_will_harm_the_next_pods_warns(scc, pod, harm):
    outcome = check(scc, pod)
    assert codes(outcome) == [("will_take", "warn")]
    assert harm in outcome.findings[0].message
    assert pod["metadata"]["namespace"] in outcome.findings[0].message


@pytest.mark.parametrize(
    "objects",
    [
        pytest.param([agent(), api_server(required="node-exporter")], id="the pod names its SCC"),
        pytest.param([agent(), api_server(runAsUser=0)], id="the pod asks for root"),
        pytest.param([agent("MustRunAsRange"), api_server(runAsUser=65534)], id="or for a user out of range"),
        pytest.param([agent("RunAsAny"), api_server()], id="it changes nothing"),
        pytest.param([ready.scc("agent", "MustRunAsNonRoot"), api_server()], id="it admits no privileged pod"),
        pytest.param([agent(), api_server(seccompProfile=SECCOMP)], id="nor a seccomp profile"),
        pytest.param([agent(), api_server(capabilities={"add": ["NET_ADMIN"]})], id="nor a capability"),
        pytest.param([agent(priority=-1), api_server()], id="it is tried later"),
        pytest.param([agent(metadata={"generation": 1}), api_server()], id="it lost when the pod was made"),
        pytest.param(
            [agent(), ready.scc("mild", privileged=True, priority=1), api_server()], id="a harmless one comes first"
        ),
        pytest.param(
            [agent(), ready.admitted("openshift-monitoring", "exporter", "node-exporter")], id="the pod may not use it"
        ),
        pytest.param([agent(), ready.admitted("openshift-logging", "collector", "agent")], id="an add-on's own pod"),
        pytest.param(
            [agent(users=["system:serviceaccount:openshift-apiserver:default"]), api_server("agent")], id="meant for it"
        ),
        pytest.param([ready.scc("anyuid", priority=10, users=["system:serviceaccount:shop:web"])], id="a user added"),
    ],
)
def test_traps(objects):
    assert check(*objects).status == "pass"


def test_a_priority_warns_only_if_the_scc_is_open_to_all():
    assert codes(check(agent(priority=20, groups=["system:authenticated"]))) == [("will_take", "warn")]
    outcome = check(agent(priority=20))
    assert (outcome.status, len(outcome.advice)) == ("pass", 1)


def test_a_taken_pod_that_runs_warns_once():
    other = ready.admitted("openshift-oauth-apiserver", "apiserver-2", "node-exporter", privileged=True)
    assert codes(check(agent(), api_server("agent"), other)) == [("taken", "warn")]


def test_the_scc_is_the_cause_of_a_pod_that_cannot_start():
    objects = [make.clusterversion(), agent(), api_server("agent", waiting=NO_ROOT)]
    outcome = check(*objects, phase="post")
    assert codes(outcome) == [("taken", "fail")]
    assert links(outcome, run_check(pod_health, objects)) == {"pod_health:cannot_start": "scc_admission:taken"}


def test_an_scc_that_imposes_nothing_is_not_blamed():
    outcome = check(agent("RunAsAny"), api_server("agent", waiting='secret "x" not found'), phase="post")
    assert codes(outcome) == [("taken", "warn")]


def test_pods_tell_of_an_scc_that_the_source_lacks():
    objects = [make.clusterversion(), api_server("agent", waiting=NO_ROOT)]
    source = MemorySource(objects, faults={"SecurityContextConstraints": NotCarried("None saved.")})
    assert codes(run_check(scc_admission, source)) == [("not_carried", "unknown"), ("taken", "fail")]


@pytest.mark.parametrize(
    ("scc", "said"),
    [
        (ready.scc("anyuid"), "priority is 0, not 10"),
        (ready.scc("restricted"), "runAsUser.type is RunAsAny"),
        (ready.scc("privileged", privileged=True, readOnlyRootFilesystem=True), "readOnlyRootFilesystem is True"),
        (ready.scc("anyuid", priority=10, groups=["system:authenticated"]), "open to system:authenticated"),
    ],
)
def test_an_edited_default_warns(scc, said):
    outcome = check(scc)
    assert codes(outcome) == [("default_edited", "warn")]
    assert said in outcome.findings[0].message
