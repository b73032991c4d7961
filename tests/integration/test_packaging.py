"""The collection as its users get it: built, installed elsewhere, and judged by Galaxy's and AWX's own tools."""

import json
import shutil
import subprocess
import tarfile

import pytest
import yaml

from tests.fixtures.manual import examples
from tests.lab import ROOT, installed
from tests.lab.ansible import Ansible

SHIPPED = {"COPYING", "README.md", "CHANGELOG.md", "FILES.json", "MANIFEST.json", "requirements.txt"}
SHIPPED |= {"changelogs", "docs", "examples", "hooks", "meta", "playbooks", "plugins", "roles"}
INSTALLED = "ansible_collections/upgrade_guard/cluster"


def elsewhere(folder):
    """An Ansible that cannot see the checkout."""
    ansible = Ansible(folder)
    ansible.env["ANSIBLE_COLLECTIONS_PATH"] = str(folder / "collections")
    return ansible


def install(folder, source):
    ansible = elsewhere(folder)
    assert ansible.command("ansible-galaxy", "collection", "install", "--offline", source).rc == 0
    return ansible


def source_files():
    listing = ["git", "ls-files", "--cached", "--others", "--exclude-standard", "-z"]
    names = subprocess.run(listing, cwd=ROOT, check=True, capture_output=True, text=True).stdout.split("\0")
    return {name for name in names if (ROOT / name).is_file()}


@pytest.fixture(scope="module")
def tarball(tmp_path_factory):
    folder = tmp_path_factory.mktemp("build")
    assert elsewhere(folder).command("ansible-galaxy", "collection", "build", ROOT).rc == 0
    (path,) = folder.glob("*.tar.gz")
    return path


@pytest.fixture(scope="module")
def from_tarball(tarball, tmp_path_factory):
    return install(tmp_path_factory.mktemp("tarball"), tarball)


@pytest.fixture(scope="module")
def from_git(tmp_path_factory):
    """From a repository of the files as they are now, committed or not."""
    repository = tmp_path_factory.mktemp("repository")
    for name in source_files():
        (repository / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, repository / name)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "Everything"]):
        subprocess.run([*git, *command], cwd=repository, check=True)
    return install(tmp_path_factory.mktemp("git"), f"git+file://{repository}")


def test_the_tarball_holds_the_product_and_nothing_else(tarball):
    with tarfile.open(tarball) as archive:
        files = {member.name for member in archive if not member.isdir()}
    wanted = {name for name in source_files() if name.partition("/")[0] in SHIPPED}
    wanted -= {name for name in wanted if "/." in name or name.endswith(".pyc")}
    assert files == wanted | {"FILES.json", "MANIFEST.json"}
    assert {name.partition("/")[0] for name in files} == SHIPPED


def on_saved_cluster(ansible):
    saved = ansible.folder / "collections" / INSTALLED / "examples/demo/cluster-before"
    return {"upgrade_guard_source": saved, "upgrade_guard_only": "daemonset_images"}


def test_the_playbooks_run_by_their_full_names(from_tarball):
    for playbook in ("pre_upgrade", "post_upgrade", "diagnose", "fleet"):
        inventory = "east," if playbook == "fleet" else None
        run = from_tarball.run(playbook, inventory=inventory, extra_vars=on_saved_cluster(from_tarball))
        assert (run.rc, run.report(playbook)["verdict"]) == (0, "pass")
        assert (run.folder / f"upgrade-guard/{playbook}.html").exists()
    # It has neither hosts nor a log bundle, and gets as far as saying so.
    assert from_tarball.run("bootstrap").report("bootstrap")["findings"][0]["code"] == "nothing_examined"


def test_a_run_keeps_the_bytecode_for_the_next(from_tarball):
    assert from_tarball.run("diagnose", extra_vars=on_saved_cluster(from_tarball)).rc == 0
    checks = from_tarball.folder / "collections" / INSTALLED / "plugins/module_utils/_checks"
    assert list(checks.glob("__pycache__/registry.*.pyc"))


def test_git_installs_the_same_files_and_they_run(from_git, from_tarball):
    def files(ansible):
        collection = ansible.folder / "collections" / INSTALLED
        return {path.relative_to(collection) for path in collection.rglob("*.*") if path.suffix != ".pyc"}

    assert files(from_git) == files(from_tarball)
    run = from_git.run("pre_upgrade", extra_vars=on_saved_cluster(from_git))
    assert (run.rc, run.report("pre_upgrade")["verdict"]) == (0, "pass")


def test_an_installed_hook_finds_its_collection_from_ansible_2_9(from_tarball, tmp_path):
    hook = from_tarball.folder / "collections" / INSTALLED / "hooks/openshift_node_upgrade_post_hook.yml"
    upgrader = Ansible(tmp_path, "2.9")
    del upgrader.env["ANSIBLE_COLLECTIONS_PATH"]
    host = {"ansible_connection": "local", "upgrade_guard_host_root": tmp_path / "home"}
    host |= on_saved_cluster(from_tarball) | {"upgrade_guard_ansible_playbook": from_tarball.bin / "ansible-playbook"}
    play = {"hosts": "all", "gather_facts": False, "tasks": [{"include_tasks": hook}]}
    run = upgrader.run([play], inventory={"all": {"hosts": {"master-1": host}}})
    assert (run.rc, run.report(f"hooks/master-1/{hook.stem}")["verdict"]) == (0, "pass")


def test_galaxy_importer_accepts_it(tarball, tmp_path):
    # `make lint` runs ansible-lint with the same profile.
    env = {"GALAXY_IMPORTER_RUN_ANSIBLE_LINT": "false", "GALAXY_IMPORTER_CHECK_REQUIRED_TAGS": "true"}
    run = elsewhere(tmp_path).command("python", "-m", "galaxy_importer.main", tarball, env=env)
    assert run.rc == 0
    assert [line for line in run.output.splitlines() if line.startswith(("ERROR", "WARNING"))] == []
    contents = json.loads((tmp_path / "importer_result.json").read_text())["contents"]
    assert {("role", "pre_upgrade"), ("module", "cluster_checks")} <= {(c["content_type"], c["name"]) for c in contents}


def test_a_requirements_file_installs_the_tarball_without_a_network(tarball, tmp_path):
    (example,) = examples("docs/installing.md", "yaml")
    shutil.copy(tarball, tmp_path)
    (tmp_path / "requirements.yml").write_text(example)
    ansible = elsewhere(tmp_path)
    assert ansible.command("ansible-galaxy", "collection", "install", "--offline", "-r", "requirements.yml").rc == 0
    assert (tmp_path / "collections" / INSTALLED / "MANIFEST.json").exists()


def test_the_changelog_is_what_antsibull_changelog_builds(ansible):
    for name in ("galaxy.yml", "CHANGELOG.md"):
        shutil.copy(ROOT / name, ansible.folder)
    shutil.copytree(ROOT / "changelogs", ansible.folder / "changelogs")
    for command in (["lint"], ["lint-changelog-yaml", "changelogs/changelog.yaml"], ["generate"]):
        assert ansible.command("antsibull-changelog", *command).rc == 0
    assert (ansible.folder / "CHANGELOG.md").read_text() == (ROOT / "CHANGELOG.md").read_text()


def test_actionlint_accepts_the_workflow():
    linted = subprocess.run([installed("actionlint") / "bin/actionlint"], cwd=ROOT, capture_output=True, text=True)
    assert (linted.returncode, linted.stdout) == (0, "")


def test_antsibull_docs_finds_no_fault(from_tarball):
    collection = from_tarball.folder / "collections" / INSTALLED
    run = from_tarball.command("antsibull-docs", "lint-collection-docs", "--plugin-docs", collection)
    assert (run.rc, run.output.strip()) == (0, "")


def test_ansible_builder_finds_the_libraries_but_not_ansible_core(from_tarball):
    found = from_tarball.folder / "found.txt"
    run = from_tarball.command("ansible-builder", "introspect", "collections", "--write-pip", found)

    def requirements(path):
        return {line.partition("#")[0].strip() for line in path.read_text().splitlines()} - {""}

    assert run.rc == 0
    # ansible-builder leaves out PyYAML, which ansible-core brings.
    assert requirements(ROOT / "requirements.txt") - requirements(found) == {"ansible-core>=2.16", "PyYAML"}
    assert requirements(found) <= requirements(ROOT / "requirements.txt")


def test_ansible_builder_accepts_the_example(tarball, ansible):
    for path in (tarball, ROOT / "examples/awx/execution-environment.yml"):
        shutil.copy(path, ansible.folder)
    assert ansible.command("ansible-builder", "create", "--output-filename", "Containerfile").rc == 0
    build = ansible.folder / "context/_build"
    (collection,) = yaml.safe_load((build / "requirements.yml").read_text())["collections"]
    assert (build / collection["name"]).exists()
