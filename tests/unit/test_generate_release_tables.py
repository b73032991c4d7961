import runpy
import subprocess
import sys

import pytest

from tests.lab import ROOT
from tests.unit.harness import write_files

STAGING = "staging/src/k8s.io"
OLD_GATES = """const (
\tGone featuregate.Feature = "Gone"
\tLocks featuregate.Feature = "LocksAsSpelt"
)
const locksDefault = true
var gates = map[featuregate.Feature]featuregate.FeatureSpec{
\tGone:  {Default: true, PreRelease: featuregate.GA, LockToDefault: true}, // remove in 1.21
\tLocks: {Default: locksDefault, PreRelease: featuregate.Beta},
}
"""
NEW_GATES = """const (
\tLocks featuregate.Feature = "LocksAsSpelt"
\tLater = featuregate.Feature("Later")
\tWaits = "Waits"
)
var gates = map[featuregate.Feature]featuregate.VersionedSpecs{
\t// Gone: {Default: true},
\tLocks: {
\t\t{Version: version.MustParse("1.20"), Default: true, PreRelease: featuregate.Beta},
\t\t{Version: version.MustParse("1.21"), Default: false, LockToDefault: true, PreRelease: featuregate.Deprecated},
\t},
\tgenericfeatures.Later: {
\t\t{Version: version.MustParse("1.21"), Default: true, PreRelease: featuregate.GA}, // LockToDefault: true in 1.22
\t\t{Version: version.MustParse("1.22"), Default: true, PreRelease: featuregate.GA, LockToDefault: true},
\t},
\tWaits: {
\t\t{Version: version.MustParse("1.21"), Default: false, PreRelease: featuregate.Beta},
\t\t{Version: version.MustParse("1.21"), Default: true, MinCompatibilityVersion: version.MustParse("1.21")},
\t},
}
var needs = map[featuregate.Feature][]featuregate.Feature{
\tLater: {},
\tWaits: {Locks, featuregate.Feature(clientfeatures.Later)},
}
"""
FLAGS = """const byConstant = "by-constant"
func AddFlags(fs *pflag.FlagSet) {
\tfs.StringVar(&o.Plain, "plain", o.Plain, "A sentence.")
\tfs.Var(&flags.Wrapper{A: &o.A, B: call(o.B)},
\t\t"wrapped", "A sentence.")
\tfs.Bool(byConstant, false, "A sentence.")
\tfs.IntVar(&o.Size, fmt.Sprintf("audit-%s-size", plugin), 0, "A sentence.")
\tregister(global, local, "with_underscores")
}
"""


def api(version, **dates):
    folder = f"{STAGING}/api/shop/{version}"
    functions = (
        f"func (in *{kind}) APILifecycleRemoved() (major, minor int) {{\n\treturn 1, {minor}\n}}\n"
        for kind, minor in dates.items()
    )
    return {
        f"{folder}/register.go": 'const GroupName = "shop.k8s.io"\n',
        f"{folder}/zz_generated.prerelease-lifecycle.go": "".join(functions),
    }


def plugins(*used):
    imports = "".join(f'\t"k8s.io/{package}"\n' for package in used)
    return {
        "pkg/kubeapiserver/options/plugins.go": f"import (\n{imports})\n",
        "plugin/pkg/admission/own/admission.go": 'const PluginName = "Own"\n',
        f"{STAGING}/apiserver/pkg/admission/plugin/shared/plugin.go": 'const PluginName = "Shared"\n',
    }


OWN, SHARED = "kubernetes/plugin/pkg/admission/own", "apiserver/pkg/admission/plugin/shared"
RELEASES = {
    "v1.20.0": {"pkg/features/kube_features.go": OLD_GATES, "cmd/kubelet/app/flags.go": FLAGS}
    | plugins(OWN, SHARED)
    | api("v1beta1", Cart=21, CartList=21, PutOff=21, Earlier=20)
    | api("v1alpha1", Deleted=99),
    "v1.21.0-rc.0": {"pkg/features/kube_features.go": OLD_GATES},
    "v1.21.0": {
        "pkg/features/kube_features.go": NEW_GATES,
        "cmd/kubelet/app/flags.go": FLAGS.replace("\tfs.StringVar", "\t// fs.StringVar"),
        "cmd/kubelet/app/flags_test.go": FLAGS,
    }
    | plugins(SHARED)
    | api("v1beta1", Cart=21, CartList=21, PutOff=99, Earlier=20),
    "v1.22.0": {"README.md": "Another project.\n"},
}


@pytest.fixture
def generate(tmp_path):
    checkout, table = tmp_path / "kubernetes", tmp_path / "generated.py"
    for tag, files in RELEASES.items():
        write_files(checkout, files)
        commit = f"git init -q; git add .; git -c user.name=a -c user.email=a@a.test commit -qm a; git tag {tag}"
        subprocess.run(["sh", "-ec", f"{commit}; git rm -qr ."], cwd=checkout, check=True)

    def run(release, source=checkout):
        command = [sys.executable, ROOT / "scripts/generate_release_tables.py", source, release, "--table", table]
        done = subprocess.run(command, capture_output=True, text=True)
        written = runpy.run_path(table) if table.exists() else {}
        return done, {name: rows for name, rows in written.items() if name.isupper()}

    return run


def test_each_table_has_what_each_minor_added_and_dropped(generate):
    done, tables = generate("1.21")
    assert tables == {
        "GATES": {20: "Gone LocksAsSpelt", 21: "Later Waits !Gone"},
        "GATES_ON": {20: "Gone LocksAsSpelt", 21: "Later !Gone !LocksAsSpelt"},
        "GATES_LOCKED": {20: "Gone=true", 21: "LocksAsSpelt=false !Gone=true"},
        "GATE_NEEDS": {20: "", 21: "Waits:Later Waits:LocksAsSpelt"},
        "ADMISSION_PLUGINS": {20: "Own Shared", 21: "!Own"},
        "API_VERSIONS": {20: "shop.k8s.io/v1alpha1 shop.k8s.io/v1beta1", 21: "!shop.k8s.io/v1alpha1"},
        "KUBELET_FLAGS": {
            20: "audit-log-size audit-webhook-size by-constant help plain v vmodule with-underscores wrapped",
            21: "!plain",
        },
    }
    assert "v1.21.0 has no source for KUBE_APISERVER_FLAGS" in done.stderr


def test_the_apis_that_are_no_longer_served_are_printed(generate):
    assert generate("1.21")[0].stdout.split("\n") == [
        '    (21, "shop.k8s.io/v1alpha1", "Deleted", "SUCCESSOR"),',
        '    (21, "shop.k8s.io/v1beta1", "Cart", "SUCCESSOR"),',
        "",
    ]


@pytest.mark.parametrize(("release", "words"), [("1.23", "has no tag of 1.23"), ("1.22", "has no feature gates")])
def test_a_release_that_cannot_be_read_writes_nothing(generate, release, words):
    done, tables = generate(release)
    assert (done.returncode, words in done.stderr, tables) == (1, True, {})


def test_a_folder_that_is_missing_is_named(generate, tmp_path):
    done, tables = generate("1.21", tmp_path / "nowhere")
    assert (done.returncode, f"failed in {tmp_path}/nowhere" in done.stderr, tables) == (1, True, {})
