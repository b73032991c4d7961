import json
import subprocess
from base64 import b64encode

import pytest

from tests.unit.harness import codes
from tests.unit.staged_host import RHCOS_NODE, SHELLS, StagedHost, only_finding, status

CORE_2 = "fpu lm pni ssse3 cx16 lahf_lm"
IVY_BRIDGE = f"{CORE_2} sse4_1 sse4_2 popcnt xsave avx f16c"
HASWELL = f"{IVY_BRIDGE} avx2 bmi1 bmi2 fma movbe abm"
UEFI = {"/sys/firmware/efi": None}
FROM_FEDORA = {"/sysroot/.coreos-aleph-version.json": '{"ref": "fedora/x86_64/coreos/stable"}'}


def cpu(flags):
    return {"/proc/cpuinfo": f"processor\t: 0\ncpu family\t: 6\nflags\t\t: {flags}\nvmx flags\t: ept\n" * 2}


def check(folder, files, target="4.16", **params):
    return StagedHost(folder, RHCOS_NODE | cpu(HASWELL) | files).check("host_coreos", target_version=target, **params)


def partition(*paths):
    return UEFI | {f"/boot/efi/EFI/{path}": "x" for path in paths}


def installed(release):
    meta = {"version": f"grub2-efi-x64-1:2.12-9.{release}.x86_64,shim-x64-15.8-3.x86_64"}
    return {"/boot/bootupd-state.json": json.dumps({"installed": {"EFI": {"meta": meta}}})}


@pytest.mark.parametrize(
    ("files", "target", "fails"),
    [
        (cpu(CORE_2), "4.12", False),
        (cpu(CORE_2), "4.13", True),
        (cpu(CORE_2), "4.14.0-0.okd-2024-01-26-175629", False),
        (cpu(IVY_BRIDGE), "4.20", False),
        (cpu(IVY_BRIDGE), "5.0", False),
        (cpu(IVY_BRIDGE), "4.19.0-okd-scos.9", False),
        (cpu(IVY_BRIDGE), "4.21.0-okd-scos.2", True),
        (cpu(IVY_BRIDGE) | {"/etc/os-release": 'NAME="CentOS Stream CoreOS"\nID="scos"\n'}, "4.20", True),
        (cpu(IVY_BRIDGE) | {"/etc/os-release": 'ID="rhel"\nID_LIKE="centos fedora"\n'}, "4.20", False),
        (cpu(HASWELL), "4.20.0-okd-scos.2", False),
        ({"/proc/cpuinfo": "processor\t: 0\nFeatures\t: fp asimd\n"}, "4.20.0-okd-scos.2", False),
        ({"/proc/cpuinfo": "processor\t: 0\ncpu\t\t: POWER8 (architected)\n"}, "4.13", True),
        ({"/proc/cpuinfo": "processor\t: 0\ncpu\t\t: POWER9 (architected)\n"}, "4.13", False),
        ({"/proc/cpuinfo": "processor 0: version = FF,  identification = 0133E8,  machine = 2964\n"}, "4.13", True),
    ],
)
def test_the_cpu_against_the_targets_system(tmp_path, files, target, fails):
    assert codes(check(tmp_path, files, target)) == ([("cpu_too_old", "fail")] if fails else [])


def test_the_missing_instructions_are_named(tmp_path):
    assert "lacks popcnt, sse4_1 and sse4_2," in only_finding(check(tmp_path, cpu(CORE_2)))["message"]


def test_a_cpu_that_cannot_be_seen_is_no_pass(tmp_path):
    assert status(StagedHost(tmp_path, RHCOS_NODE).check("host_coreos", target_version="4.16")) == "unknown"


@pytest.mark.parametrize("params", [{"phase": "post"}, {"scope": "control_plane"}])
def test_the_cpu_of_a_host_that_has_no_update_ahead_is_not_judged(tmp_path, params):
    assert status(check(tmp_path, cpu(CORE_2), **params)) == "pass"


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (partition("BOOT/grubx64.efi", "redhat/grubx64.efi", "redhat/grub.cfg") | installed("el9"), None),
        (partition("redhat/grubaa64.efi"), "fail"),
        (partition("centos/grubx64.efi", "fedora/grubx64.efi", "fedora/grub.cfg") | installed("el10"), "fail"),
        (partition("centos/grubx64.efi", "centos/grub.cfg", "fedora/grubx64.efi") | installed("el10"), None),
        (partition("centos/grubx64.efi", "centos/grub.cfg") | installed("el10") | FROM_FEDORA, None),
        (UEFI | installed("el10") | FROM_FEDORA, "warn"),
        (UEFI | installed("el10") | FROM_FEDORA | {"/proc/stat": "cpu 1\nbtime 1000\n"}, "warn"),
        (UEFI | installed("el10") | FROM_FEDORA | {"/proc/stat": "cpu 1\nbtime 9000000000\n"}, None),
        (partition("centos/grubx64.efi") | installed("el10") | {"/proc/stat": "btime 9000000000\n"}, "fail"),
        (UEFI | installed("el9") | dict.fromkeys(FROM_FEDORA, '{"ref": "rhcos", "labels": {"a": "fedora"}}'), None),
        (UEFI | installed("fc38") | FROM_FEDORA, None),
        (UEFI | installed("el10"), None),
        (installed("el10") | FROM_FEDORA, None),
    ],
)
@pytest.mark.parametrize("phase", ["pre", "post"])
def test_the_boot_loader_and_its_configuration(tmp_path, files, expected, phase):
    assert codes(check(tmp_path, files, phase=phase)) == ([("no_boot_config", expected)] if expected else [])


def test_the_printed_copy_clears_the_fault(tmp_path):
    host = StagedHost(tmp_path, RHCOS_NODE | partition("centos/grubx64.efi", "fedora/grub.cfg", "fedora/bootuuid.cfg"))
    copy = only_finding(host.check("host_coreos", phase="post"))["fix"]["steps"][0]["command"]
    subprocess.run(["bash", "-c", copy.replace(" /boot/", " boot/")], cwd=host.root, check=True)
    assert (host.root / "boot/efi/EFI/centos/bootuuid.cfg").exists()
    assert status(host.check("host_coreos", phase="post")) == "pass"


@pytest.mark.parametrize("shell", SHELLS)
@pytest.mark.parametrize("indent", [None, 2])
def test_a_malformed_login_is_named_and_no_login_leaves_the_host(tmp_path, shell, indent):
    sound, no_colon = b64encode(b"robot:s3cret???>").decode(), b64encode(b"only-a-token").decode()
    auths = {
        "good.invalid": {"email": "a@b.invalid", "auth": sound},
        "empty.invalid": {"auth": ""},
        "token.invalid:5000": {"auth": no_colon},
        "unpadded.invalid": {"auth": sound.rstrip("=")},
    }
    secret = json.dumps({"auths": auths}, indent=indent).replace("/", "\\/")
    host = StagedHost(tmp_path, RHCOS_NODE | cpu(HASWELL) | {"/var/lib/kubelet/config.json": secret}, shell)
    finding = only_finding(host.check("host_coreos", target_version="4.16"))
    assert (finding["code"], finding["status"]) == ("bad_pull_secret", "warn")
    assert "login for token.invalid:5000 and unpadded.invalid is" in finding["message"]
    assert not any(text in host.sent() for text in (sound[:12], no_colon, "s3cret", "only-a-token"))


@pytest.mark.parametrize(("release", "expected"), [("4.19", [("cpu_too_old", "warn")]), ("4.18", []), ("", [])])
def test_without_a_target_the_hosts_next_minor_is_assumed(tmp_path, release, expected):
    files = cpu(IVY_BRIDGE) | {"/etc/os-release": f'ID="centos"\nOPENSHIFT_VERSION="{release}"\n'}
    assert codes(check(tmp_path, files, target=None)) == expected
