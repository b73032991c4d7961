import json
import os
import shutil
import time

import pytest

from tests.unit.harness import codes
from tests.unit.made_certificates import Made, encoded, kubeconfig
from tests.unit.staged_host import KUBEADM_NODE, RHCOS_NODE, SHELLS, StagedHost, inventory, only_finding, status

CA, NAMESAKE = Made("signer", start=-900, end=900), Made("signer", start=-900, end=900)
GOOD, EXPIRED = Made("good", CA), Made("old", CA, start=-400, end=-35)
MASTER, NODE = "/etc/origin/master", "/etc/origin/node"
CURRENT = "/var/lib/kubelet/pki/kubelet-client-current.pem"
OPENSHIFT3 = {
    f"{MASTER}/master-config.yaml": "x",
    f"{MASTER}/ca.crt": CA.pem,
    f"{MASTER}/master.server.crt": GOOD.pem + CA.pem,
    f"{MASTER}/admin.kubeconfig": kubeconfig(CA, GOOD),
    f"{NODE}/client-ca.crt": CA.pem,
    f"{NODE}/certificates/kubelet-client-current.pem": GOOD.pem + GOOD.key,
    "/etc/etcd/ca.crt": CA.pem,
    "/etc/etcd/peer.crt": GOOD.pem,
}
WORKER = KUBEADM_NODE | {
    "/etc/kubernetes/pki/ca.crt": CA.pem,
    "/etc/kubernetes/kubelet.conf": f"certificate-authority-data: {encoded(CA.pem)}\nclient-certificate: {CURRENT}\n",
}


def check(tmp_path, files, options=None, **arguments):
    return StagedHost(tmp_path, files).check("host_certificates", options, **arguments)


@pytest.mark.parametrize("shell", SHELLS)
def test_a_healthy_master_passes_and_no_key_or_token_leaves_it(tmp_path, shell):
    combined = {"client-certificate-data": encoded(GOOD.key + GOOD.pem), "token": "hunter2"}
    files = {
        f"{MASTER}/openshift-master.kubeconfig": json.dumps({"users": [{"user": combined}]}),
        f"{MASTER}/named_certificates/site.crt": GOOD.key + GOOD.pem.replace("\n", "\r\n"),
    }
    staged = StagedHost(tmp_path, OPENSHIFT3 | files, shell)
    result = staged.check("host_certificates")
    assert (status(result), result["checks"][0]["examined"]) == ("pass", 10)
    for secret in (GOOD.key.splitlines()[1], encoded(GOOD.key)[60:100], "hunter2"):
        assert secret not in staged.sent()


@pytest.mark.parametrize("cut", [GOOD.pem[:300], GOOD.pem[:300] + "\n", GOOD.pem[:28]])
@pytest.mark.parametrize("key", [GOOD.key, GOOD.key.replace("\n", " ")])
def test_a_certificate_cut_short_does_not_take_the_key_with_it(tmp_path, cut, key):
    staged = StagedHost(tmp_path, WORKER | {CURRENT: cut + key})
    assert codes(staged.check("host_certificates")) == [("damaged", "fail")]
    assert GOOD.key.splitlines()[1] not in staged.sent()


@pytest.mark.parametrize(
    ("path", "content", "expected"),
    [
        (f"{MASTER}/master.server.crt", EXPIRED.pem + CA.pem, ("expired", "fail")),
        (f"{MASTER}/master.server.crt", Made("s", CA, start=-700, end=20).pem, ("expiring", "warn")),
        (f"{MASTER}/master.server.crt", Made("s", CA, start=1).pem, ("not_yet_valid", "fail")),
        (f"{MASTER}/master.server.crt", Made("s", NAMESAKE).pem + NAMESAKE.pem, ("untrusted", "fail")),
        (f"{MASTER}/master.server.crt", "", ("damaged", "fail")),
        (f"{MASTER}/admin.kubeconfig", kubeconfig(CA, EXPIRED), ("expired", "fail")),
        (f"{MASTER}/admin.kubeconfig", kubeconfig(NAMESAKE, GOOD), ("untrusted", "fail")),
        (f"{MASTER}/openshift-router.crt", EXPIRED.pem, ("expired", "warn")),
        (f"{NODE}/bootstrap.kubeconfig", kubeconfig(CA, EXPIRED), ("expired", "warn")),
        (f"{NODE}/node.kubeconfig", "client-certificate: certificates/gone.pem\n", ("missing", "fail")),
        ("/etc/etcd/peer.crt", Made("p", NAMESAKE).pem, ("untrusted", "fail")),
    ],
    ids=lambda value: value[0] if isinstance(value, tuple) else "",
)
def test_each_fault_names_its_file(tmp_path, path, content, expected):
    finding = only_finding(check(tmp_path, OPENSHIFT3 | {path: content}))
    assert (finding["code"], finding["status"], finding["subject"]) == (*expected, f"host1:{path}")


def test_a_retired_authority_in_a_bundle_matters_only_to_what_it_signed(tmp_path):
    retired = Made("retired", start=-900, end=-1)
    files = OPENSHIFT3 | {"/etc/etcd/ca.crt": retired.pem + CA.pem}
    assert status(check(tmp_path / "a", files)) == "pass"
    finding = only_finding(check(tmp_path / "b", files | {"/etc/etcd/peer.crt": Made("p", retired).pem}))
    assert (finding["code"], finding["subject"]) == ("expired", "host1:/etc/etcd/peer.crt")


def test_files_that_nothing_uses_any_more_may_expire(tmp_path):
    assert status(check(tmp_path / "a", OPENSHIFT3 | {f"{NODE}/server.crt": EXPIRED.pem})) == "pass"
    leftovers = {
        "/var/lib/kubelet/pki/kubelet.crt": EXPIRED.pem,
        "/var/lib/kubelet/pki/kubelet-client-2020-01-01.pem": EXPIRED.pem,
        "/etc/kubernetes/kubeconfig": kubeconfig(CA, EXPIRED),
    }
    assert status(check(tmp_path / "b", RHCOS_NODE | leftovers | {CURRENT: GOOD.pem})) == "pass"
    assert status(check(tmp_path / "c", RHCOS_NODE | leftovers)) == "fail"


@pytest.mark.parametrize(("start", "end", "verdict"), [(-20, 10, "pass"), (-0.5, 0.5, "pass"), (-29, 1, "warn")])
def test_a_rotating_certificate_is_followed_through_its_link_under_a_root(tmp_path, start, end, verdict):
    rotated = Made("node", CA, start=start, end=end)
    staged = StagedHost(tmp_path, WORKER | {"/var/lib/kubelet/pki/now.pem": rotated.pem + rotated.key})
    staged.link(CURRENT, "/var/lib/kubelet/pki/now.pem")
    result = staged.check("host_certificates", root=str(staged.root))
    assert (status(result), result["checks"][0]["examined"]) == (verdict, 3)


def test_the_notice_comes_from_the_option_or_the_inventory(tmp_path):
    staged, yearly = StagedHost(tmp_path, OPENSHIFT3), inventory(openshift_certificate_expiry_warning_days="365")
    assert status(staged.check("host_certificates", inventory=yearly)) == "warn"
    assert status(staged.check("host_certificates", {"warning_days": 10}, inventory=yearly)) == "pass"


def test_the_hosts_own_clock_decides_and_is_blamed(tmp_path):
    staged = StagedHost(tmp_path, WORKER | {CURRENT: GOOD.pem})
    for when, code in (("200 days ago", "not_yet_valid"), ("300 days", "expired")):
        finding = only_finding(staged.tools(date=f'{shutil.which("date")} -d "{when}" "$@"').check("host_certificates"))
        assert (finding["code"], "clock" in finding["message"]) == (code, True)


def test_an_sosreport_is_judged_at_its_capture_time(tmp_path):
    staged = StagedHost(tmp_path, WORKER | {CURRENT: Made("n", CA, start=-400, end=-5).pem, "/sos_commands": None})
    os.utime(staged.root / "sos_commands", (time.time() - 90 * 86400,) * 2)
    assert status(staged.check("host_certificates", root=str(staged.root))) == "pass"


def test_a_file_that_a_capture_left_out_is_unknown(tmp_path):
    staged = StagedHost(tmp_path, WORKER)
    assert codes(staged.check("host_certificates", root=str(staged.root))) == [("not_carried", "unknown")]


def test_further_paths_are_vital_and_must_exist(tmp_path):
    files = OPENSHIFT3 | {"/opt/my $site.pem": EXPIRED.pem}
    result = check(tmp_path, files, {"paths": ["/opt/my $site.pem", "/opt/typo.crt"]})
    assert codes(result) == [("expired", "fail"), ("unreadable", "error")]


def test_no_certificate_or_no_authority_is_never_a_pass(tmp_path):
    assert status(check(tmp_path / "a", KUBEADM_NODE)) == "unknown"
    assert status(check(tmp_path / "b", KUBEADM_NODE | {"/etc/kubernetes/pki/apiserver.crt": GOOD.pem})) == "unknown"


@pytest.mark.parametrize(("end", "words"), [(-1, "kubeadm kubeconfig user"), (3, "kubectl certificate approve")])
def test_only_a_kubelet_that_can_log_in_renews_its_own(tmp_path, end, words):
    authority = Made("kubernetes", start=-500)
    files = {
        "/var/lib/kubelet/kubeadm-flags.env": "A=b\n",
        "/etc/kubernetes/pki/ca.crt": authority.pem,
        "/var/lib/kubelet/pki/kubelet-client-current.pem": Made("node", authority, start=-360, end=end).pem,
    }
    (finding,) = StagedHost(tmp_path, files).check("host_certificates")["findings"]
    assert words in finding["remedy"]


@pytest.mark.parametrize(
    ("files", "code"),
    [
        ({"/etc/kubernetes/pki/old.crt": ""}, "damaged"),
        ({"/etc/kubernetes/pki/old.crt": Made("early", CA, start=5).pem}, "not_yet_valid"),
        ({"/etc/kubernetes/super-admin.conf": "client-certificate: /etc/gone.crt\n"}, "missing"),
        ({"/etc/kubernetes/super-admin.conf": kubeconfig(CA, Made("admin", NAMESAKE))}, "untrusted"),
    ],
)
def test_a_file_that_the_cluster_can_do_without_only_warns(tmp_path, files, code):
    assert codes(check(tmp_path, WORKER | {CURRENT: GOOD.pem} | files)) == [(code, "warn")]


@pytest.mark.parametrize(("renewed", "is_kept"), [(GOOD, True), (EXPIRED, False)])
def test_a_sound_renewed_login_takes_the_place_of_an_embedded_one(tmp_path, renewed, is_kept):
    files = {"/etc/kubernetes/kubelet.conf": kubeconfig(CA, EXPIRED), CURRENT: renewed.pem + renewed.key}
    files["/var/lib/kubelet/kubeadm-flags.env"] = ""
    remedies = [one["remedy"] for one in check(tmp_path, WORKER | files)["findings"]]
    assert {("sed -E" in remedy, "rm -f" not in remedy) for remedy in remedies} == {(is_kept, is_kept)}
