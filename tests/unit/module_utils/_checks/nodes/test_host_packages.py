"""rpm, dpkg, apt and skopeo are stand-ins here, and the repository metadata is written by the tests."""

import gzip
import lzma
import shutil

import pytest

from tests.lab import require
from tests.unit.harness import codes, linked
from tests.unit.staged_host import (
    KUBEADM_MASTER,
    KUBEADM_NODE,
    OPENSHIFT3_MASTER,
    OPENSHIFT3_NODE,
    RHCOS_NODE,
    SHELLS,
    StagedHost,
    inventory,
    only_finding,
    status,
)

FORMAT = "imageConfig:\n  format: 'mirror.lab.test:5000/ose-${component}:${version}'\nkind: MasterConfig\n"
REPOSITORIES = {
    "/etc/origin/master/master-config.yaml": FORMAT,
    "/etc/yum.repos.d/a.repo": "[ose-3.10]\nenabled = 1\n[ose-3.11]\nenabled = 0\n",
    "/var/cache/yum/x86_64/7Server/ose-3.10/gen/primary_db.sqlite": b"\0P/atomic-openshift-node-3.10.45-1.rpm\0",
    "/var/cache/yum/x86_64/7Server/ose-3.11/gen/primary_db.sqlite": b"\0P/atomic-openshift-node-3.11.16-1.rpm\0",
}


def openshift(tmp_path, files=OPENSHIFT3_MASTER | REPOSITORIES, node="3.9.41", skopeo=":", shell="dash"):
    rpm = f"echo atomic-openshift 3.9.41; echo atomic-openshift-node {node}; echo package origin is not installed"
    return StagedHost(tmp_path, files, shell).tools(rpm=rpm, skopeo=skopeo and f'echo "$*" >>asked; {skopeo}')


def debian(tmp_path, files=KUBEADM_NODE, kubeadm="1.33.4", offered="1.33.5"):
    return StagedHost(tmp_path, files | {"/var/lib/dpkg/status": "x"}).tools(
        dpkg_query=f"echo kubelet 1.33.4-1.1 hold ok installed; echo kubeadm {kubeadm}-1.1 install ok installed",
        apt_cache=f'for p in kubelet kubeadm; do echo "   $p | {offered}-1.1 | https://lab.test  Packages"; done',
    )


@pytest.mark.parametrize("shell", SHELLS)
def test_a_prepared_master_passes_and_only_its_own_registry_is_asked(tmp_path, shell):
    assert status(openshift(tmp_path, shell=shell).check("host_packages", target_version="3.10")) == "pass"
    assert sorted((tmp_path / "asked").read_text().splitlines()) == [
        f"inspect --raw docker://mirror.lab.test:5000/ose-{part}:v3.10"
        for part in ("control-plane", "deployer", "node", "pod")
    ]


def test_the_stale_cache_of_a_disabled_repository_does_not_count(tmp_path):
    result = openshift(tmp_path).check("host_packages", target_version="3.11")
    assert codes(result) == [("package_unavailable", "fail")]


def test_with_no_cached_metadata_it_is_unknown(tmp_path):
    staged = openshift(tmp_path).write({"/etc/yum.repos.d/b.repo": "[fresh]\n"})
    finding = only_finding(staged.check("host_packages", target_version="3.11"))
    assert (finding["status"], finding["remedy"]) == ("unknown", "yum makecache")


def test_dnf_metadata_is_read_without_dnf(tmp_path):
    primary = gzip.compress(b'<location href="x86_64/kubelet-1.34.2-150500.1.1.x86_64.rpm"/>')
    files = {"/etc/yum.repos.d/k.repo": "[k8s]\n", f"/var/cache/dnf/k8s-{'0' * 16}/repodata/a-primary.xml.gz": primary}
    staged = StagedHost(tmp_path, KUBEADM_NODE | files).tools(rpm="echo kubelet 1.33.4")
    assert status(staged.check("host_packages", target_version="1.34")) == "pass"
    assert status(staged.check("host_packages", target_version="1.34.3")) == "warn"


def test_metadata_counts_only_if_the_host_can_unpack_it(tmp_path):
    primary = lzma.compress(b'<location href="kubelet-1.34.2-1.x86_64.rpm"/>')
    files = {"/etc/yum.repos.d/k.repo": "[k]\n", f"/var/cache/libdnf5/k-{'0' * 16}/repodata/a-primary.xml.xz": primary}
    staged = StagedHost(tmp_path, KUBEADM_NODE | files).tools(rpm="echo kubelet 1.33.4")
    assert status(staged.check("host_packages", target_version="1.34")) == "unknown"
    require(shutil.which("busybox"), "busybox", "install busybox")
    (staged.bin / "xz").symlink_to(shutil.which("busybox"))
    assert status(staged.check("host_packages", target_version="1.34")) == "pass"


def test_an_assumed_target_asks_no_repository_and_no_registry(tmp_path):
    result = openshift(tmp_path).check("host_packages")
    assert (status(result), (tmp_path / "asked").exists()) == ("pass", False)
    assert "No target version was given" in result["checks"][0]["reason"]


@pytest.mark.parametrize(
    ("skopeo", "verdict", "words"),
    [
        ('case $3 in *ode:*|*pod:*) echo "manifest unknown" >&2; exit 1;; esac', "fail", "ose-node:v3.10 and "),
        ("echo no route to host >&2; exit 1", "unknown", "no route to host"),
        (None, "unknown", "no skopeo command"),
    ],
)
def test_only_a_registry_that_says_no_is_a_failure(tmp_path, skopeo, verdict, words):
    finding = only_finding(openshift(tmp_path, skopeo=skopeo).check("host_packages", target_version="3.10"))
    assert (finding["status"], words in finding["message"]) == (verdict, True)


def test_a_disconnected_host_that_has_the_images_passes(tmp_path):
    staged = openshift(tmp_path, skopeo="exit 1").write({"/etc/crictl.yaml": "x"}).tools(crictl='[ "$1" = inspecti ]')
    assert status(staged.check("host_packages", target_version="3.10")) == "pass"
    assert not (tmp_path / "asked").exists()


@pytest.mark.parametrize("url", ["openshift3/ose-${component}:${version}", "a.test/$(echo >asked)-${component}"])
def test_no_registry_is_guessed_and_no_inventory_text_is_run(tmp_path, url):
    result = openshift(tmp_path).check("host_packages", target_version="3.10", inventory=inventory(oreg_url=url))
    assert (status(result), (tmp_path / "asked").exists()) == ("unknown", False)


@pytest.mark.parametrize("shell", SHELLS)
@pytest.mark.parametrize(
    "search",
    [
        {"/etc/sysconfig/docker": "ADD_REGISTRY='--add-registry a.test --add-registry b.test:5'"},
        {
            "/etc/containers/registries.conf": "[registries.search]\nregistries = ['a.test', 'b.test:5']\n"
            "[registries.block]\nregistries = ['no.test']\n"
        },
    ],
)
def test_the_stock_image_names_of_39_are_sought_where_the_host_would_pull_them(tmp_path, search, shell):
    stock = {"/etc/origin/master/master-config.yaml": FORMAT.replace("mirror.lab.test:5000", "openshift3")}
    skopeo = "case $3 in docker://b.test:5/openshift3/*) ;; *) exit 1;; esac"
    staged = openshift(tmp_path, OPENSHIFT3_MASTER | REPOSITORIES | stock | search, skopeo=skopeo, shell=shell)
    assert status(staged.check("host_packages", target_version="3.10")) == "pass"
    assert {line.split("/")[2] for line in (tmp_path / "asked").read_text().splitlines()} == {"a.test", "b.test:5"}


def test_a_cache_that_lacks_only_the_patch_release_may_just_be_old(tmp_path):
    finding = only_finding(openshift(tmp_path).check("host_packages", target_version="3.10.181"))
    assert (finding["status"], "The cache is old" in finding["message"]) == ("warn", True)


@pytest.mark.parametrize(("running", "expected"), [("1.34.1", []), ("1.33.4", [("not_upgraded", "fail")])])
def test_without_a_package_manager_the_kubelet_tells_the_version(tmp_path, running, expected):
    flatcar = StagedHost(tmp_path, KUBEADM_NODE).tools(kubelet=f"echo Kubernetes v{running}")
    assert codes(flatcar.check("host_packages", phase="post", target_version="1.34")) == expected


def test_with_neither_a_package_nor_a_kubelet_it_says_so(tmp_path):
    finding = only_finding(StagedHost(tmp_path, KUBEADM_NODE).check("host_packages", phase="post"))
    assert finding["status"] == "unknown"
    assert finding["message"].startswith("Neither a package nor a kubelet")


def test_a_bastion_with_an_old_kubeadm_is_no_unfinished_node(tmp_path):
    staged = debian(tmp_path, {"/etc/kubernetes/admin.conf": "x"})
    assert status(staged.check("host_packages", phase="post", target_version="1.34")) == "pass"


def test_debian_with_no_package_lists_is_not_sent_to_yum(tmp_path):
    finding = only_finding(debian(tmp_path).tools(apt_cache=":").check("host_packages", target_version="1.34"))
    assert (finding["status"], finding["remedy"]) == ("unknown", "apt-get update")


@pytest.mark.parametrize(("phase", "verdict"), [("pre", "warn"), ("post", "fail")])
def test_openshifts_packages_must_agree(tmp_path, phase, verdict):
    result = openshift(tmp_path, OPENSHIFT3_NODE, node="3.7.2").check("host_packages", phase=phase)
    assert codes(result) == [("mixed_versions", verdict)]


def test_kubeadm_may_lead_the_kubelet_by_one_minor_beforehand(tmp_path):
    staged = debian(tmp_path, kubeadm="1.34.1", offered="1.34.1")
    assert status(staged.check("host_packages", target_version="1.34")) == "pass"
    assert codes(staged.check("host_packages", phase="post")) == [("mixed_versions", "warn")]


def test_an_apt_repository_of_the_old_minor_warns(tmp_path):
    finding = only_finding(debian(tmp_path).check("host_packages", target_version="1.34"))
    assert (finding["code"], finding["status"]) == ("package_unavailable", "warn")
    assert finding["remedy"].endswith("apt-get update")


def test_afterwards_hosts_must_be_at_the_target_but_workers_out_of_scope_may_wait(tmp_path):
    after = {"phase": "post", "target_version": "1.34"}
    assert codes(debian(tmp_path / "w").check("host_packages", **after)) == [("not_upgraded", "fail")]
    after["scope"] = "control_plane"
    assert codes(debian(tmp_path / "m", KUBEADM_MASTER).check("host_packages", **after)) == [("not_upgraded", "fail")]
    assert status(debian(tmp_path / "n").check("host_packages", **after)) == "pass"


def test_a_worker_out_of_scope_needs_no_packages_or_images_of_the_target(tmp_path):
    staged = openshift(tmp_path, OPENSHIFT3_NODE, skopeo='echo "manifest unknown"; exit 1')
    assert status(staged.check("host_packages", target_version="3.11", scope="control_plane")) == "pass"


def test_kubeadms_images_come_from_the_registry_in_use(tmp_path):
    manifest = {"/etc/kubernetes/manifests/kube-apiserver.yaml": "    image: m.lab.test/k8s/kube-apiserver:v1.33.4\n"}
    staged = debian(tmp_path, KUBEADM_MASTER | manifest)
    assert status(staged.check("host_packages", target_version="1.33.5")) == "pass"
    staged.tools(skopeo='case $3 in *proxy*) echo "manifest unknown" >&2; exit 1;; esac')
    finding = only_finding(staged.check("host_packages", target_version="1.33.5"))
    assert finding["code"] == "image_unavailable"
    assert finding["evidence"]["images"] == ["m.lab.test/k8s/kube-proxy:v1.33.5"]


def test_rhcos_has_no_packages_to_check_and_a_missing_rpm_is_named(tmp_path):
    assert status(StagedHost(tmp_path / "a", RHCOS_NODE).check("host_packages")) == "skip"
    assert (
        "no rpm command" in only_finding(StagedHost(tmp_path / "b", OPENSHIFT3_NODE).check("host_packages"))["message"]
    )


def test_without_oreg_url_images_come_from_the_targets_own_registry_which_may_want_a_login(tmp_path):
    staged = openshift(tmp_path, skopeo="echo unable to retrieve auth token: invalid username/password >&2; exit 1")
    variables = inventory(openshift_deployment_type="openshift-enterprise", oreg_auth_password=None)
    result = staged.check("host_packages", {"check_repositories": False}, target_version="3.11", inventory=variables)
    assert status(result) == "pass"
    assert {line.split("/")[2] for line in (tmp_path / "asked").read_text().splitlines()} == {"registry.redhat.io"}


@pytest.mark.parametrize(("target", "expected"), [("3.11", ["package_unavailable"]), ("3.10", [])])
def test_afterwards_a_host_that_is_behind_says_if_no_repository_has_the_target(tmp_path, target, expected):
    result = openshift(tmp_path).check("host_packages", phase="post", target_version=target)
    assert [finding["code"] for finding in linked(result)] == [*expected, "not_upgraded"]


def test_afterwards_metadata_is_only_a_detail_and_is_not_read_at_the_target(tmp_path):
    staged = openshift(tmp_path).write({"/etc/yum.repos.d/b.repo": "[fresh]\n"})
    assert codes(staged.check("host_packages", phase="post", target_version="3.11")) == [("not_upgraded", "fail")]
    assert "uncached fresh" in staged.sent()
    assert status(staged.check("host_packages", phase="post", target_version="3.9")) == "pass"
    assert "uncached fresh" not in staged.sent()


@pytest.mark.parametrize(
    ("package", "variables", "verdict"),
    [
        ("origin", {}, "pass"),
        ("origin", {"openshift_enable_origin_repo": "false"}, "fail"),
        ("atomic-openshift", {"openshift_additional_repos": [{"id": "mirror"}]}, "warn"),
    ],
)
def test_a_repository_that_the_upgrader_adds_itself(tmp_path, package, variables, verdict):
    staged = openshift(tmp_path).tools(rpm=f"echo {package}-node 3.10.0")
    options = {"check_images": False}
    assert (
        status(staged.check("host_packages", options, inventory=inventory(**variables), target_version="3.11"))
        == verdict
    )
    after = staged.check(
        "host_packages", options, inventory=inventory(**variables), phase="post", target_version="3.11"
    )
    assert ("package_unavailable", "fail") in codes(after)


def test_a_missing_image_only_warns_where_the_upgrader_does_not_look(tmp_path):
    staged = openshift(tmp_path, skopeo='echo "manifest unknown" >&2; exit 1')
    known = inventory(openshift_disable_check="docker_image_availability")
    assert codes(staged.check("host_packages", inventory=known, target_version="3.10")) == [
        ("image_unavailable", "warn")
    ]


def test_mixed_packages_beforehand_get_no_command_that_starts_the_upgrade(tmp_path):
    for staged, target in (
        (openshift(tmp_path / "a", node="3.7.2"), "3.10"),
        (debian(tmp_path / "b", kubeadm="1.35.1"), "1.34"),
    ):
        findings = staged.check("host_packages", target_version=target)["findings"]
        (remedy,) = (one["remedy"] for one in findings if one["code"] == "mixed_versions")
        assert ("ansible-playbook" in remedy, "kubeadm upgrade" in remedy) == (False, False)
