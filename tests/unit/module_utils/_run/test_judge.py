import pytest

from plugins.module_utils._checks.registry import BY_ID
from plugins.module_utils._evidence.source import Coverage
from plugins.module_utils._model.errors import NotCarried
from tests.unit.harness import MemorySource, run_check
from tests.unit.module_utils._checks.kubeadm_builders import mirror_pod


@pytest.mark.parametrize(("check", "kind"), [("addon_versions", "Deployment"), ("volume_drivers", "Pod")])
def test_finding_nothing_passes_only_where_there_is_nothing(check, kind):
    def status(**lacks):
        return run_check(BY_ID[check], MemorySource(**lacks), "pre", "1.34").status

    assert status() == "pass"
    assert status(faults={kind: NotCarried("Not saved.")}) == "unknown"
    assert status(gaps={kind: Coverage("Only some were saved.")}) == "unknown"


def test_without_nodes_the_api_servers_pod_gives_the_version():
    pod = mirror_pod("kube-apiserver")
    pod["spec"]["containers"][0]["image"] = "registry.k8s.io/kube-apiserver:v1.28.3"
    source = MemorySource([pod], documents={"/version": NotCarried("Not saved.")}, layout="saved")
    (finding,) = run_check(BY_ID["upgrade_path"], source, "pre", "1.31").findings
    assert (finding.status, "1.29" in finding.message + finding.remedy) == ("fail", True)
