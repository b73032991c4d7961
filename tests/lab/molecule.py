"""Run a scenario of molecule/ from pytest."""

import secrets
from pathlib import Path

from tests.lab import ROOT
from tests.lab.ansible import Ansible, Run
from tests.lab.containers import podman_connection_env


def molecule_test(scenario: str, folder: Path, env: dict | None = None, timeout: float = 600) -> Run:
    """Run `molecule test`. Reports land under `folder`, where the result's `report(name)` finds them."""
    ansible = Ansible(folder)
    env = {
        **podman_connection_env(),
        "MOLECULE_GLOB": "molecule/*/molecule.yml",
        "MOLECULE_EPHEMERAL_DIRECTORY": folder / "molecule",
        "LAB_FOLDER": folder,
        "LAB_RUN": secrets.token_hex(4),
        **(env or {}),
    }

    def molecule(action: str) -> Run:
        return ansible.command("molecule", action, "-s", scenario, env=env, cwd=ROOT, timeout=timeout)

    try:
        return molecule("test")
    except BaseException:
        # molecule cleans up after a failed step, but not after being killed.
        molecule("destroy")
        raise
