"""Real servers and a real Ansible for the tests. See docs/testing.md."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
LAB = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "upgrade-guard-lab"


def require(condition: object, what: str, how: str = "run `make lab`") -> None:
    """Skip the test unless `condition` holds. In CI, fail: a tier that never runs must not look green."""
    __tracebackhide__ = True
    if condition:
        return
    message = f"Needs {what}. To enable: {how}."
    if os.environ.get("CI", "").lower() in ("true", "1"):
        pytest.fail(message, pytrace=False)
    pytest.skip(message)


def installed(part: str, how: str = "install micromamba, then run `make lab`") -> Path:
    """The folder of one part that scripts/lab installs."""
    require((LAB / part / ".installed").exists(), f"the lab's {part}", how)
    return LAB / part


def kubernetes_bin(version: str = "1.34") -> Path:
    """The folder with etcd, etcdctl, kubectl, kubeadm and the control-plane programs."""
    return installed(f"kubernetes-{version}") / "bin"
