"""Fixtures that start real servers. Each test file gets its own."""

import pytest

from tests.lab.control_plane import ControlPlane
from tests.lab.kubelet import Kubelet
from tests.lab.sshd import Sshd


@pytest.fixture(scope="module")
def control_plane():
    with ControlPlane() as cluster:
        yield cluster


@pytest.fixture(scope="module")
def kubelet(control_plane) -> Kubelet:
    return Kubelet(control_plane)


@pytest.fixture(scope="module")
def sshd():
    with Sshd() as host:
        yield host
