import json
import os
import shutil
import subprocess

import pytest

from plugins.module_utils._formats.fingerprints import fingerprint
from plugins.module_utils._model import errors
from plugins.module_utils._model.editing import BACKUPS
from plugins.plugin_utils._report.migration import from_format_1
from tests.lab import ROOT
from tests.unit.harness import codes, run_host, write_files

SAMPLE_BASELINE = json.loads((ROOT / "tests/fixtures/formats/baseline-1.json").read_text())
API, CONTROLLERS = (f"/etc/sysconfig/atomic-openshift-master-{unit}" for unit in ("api", "controllers"))
BACKUP, NODE, ENV = f"{API}.backup", "/etc/sysconfig/atomic-openshift-node", "/etc/origin/master/master.env"
GOOD = "AWS_ACCESS_KEY_ID=hush-id\nAWS_SECRET_ACCESS_KEY=hush-good\n"
STALE = GOOD.replace("good", "stale")
OLD, NEW = "IMAGE_VERSION=v3.9.29\n", "IMAGE_VERSION=v3.10.45\n"


@pytest.fixture
def check(tmp_path):
    """Each call lays the host out anew. Every secret starts with "hush", and none may show."""

    def check(files, phase="post", before=None, target="3.10", **options):
        if files is not None:
            shutil.rmtree(tmp_path / "etc", ignore_errors=True)
            write_files(tmp_path, files)
        recorded = {"observations": before["observations"]["checks"]} if before else {}
        params = {"phase": phase, "target_version": target, "check_options": {"sysconfig_credentials": options}}
        result = run_host(tmp_path, ["sysconfig_credentials"], recorded=recorded, **params)
        assert "hush" not in json.dumps(result)
        return result

    return check


@pytest.fixture
def fix(tmp_path):
    def fix(result):
        for finding in result["findings"]:
            remedy = finding["remedy"].replace("/etc/", f"{tmp_path}/etc/").replace(BACKUPS, f"{tmp_path}/backups")
            done = subprocess.run(
                ["bash", "-ec", f"master-restart() {{ :; }}; oc() {{ :; }}\n{remedy}"], capture_output=True
            )
            assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")

    return fix


def variables(result):
    return [key for finding in result["findings"] for key in finding["evidence"].get("variables", [])]


class TestBefore:
    @pytest.mark.parametrize("flavour", ["atomic-openshift", "origin"])
    def test_healthy_files_pass_whatever_lies_beside_them(self, check, flavour):
        own = "OPTIONS=--loglevel=2 --listen=https://0.0.0.0:{0}\nCONFIG_FILE=/{0}\nDEBUG_LOGLEVEL={0}\n"
        files = {
            API: OLD + GOOD + own.format(8443) + "OPENSHIFT_DEFAULT_REGISTRY=r:5000\nNO_PROXY=a,b\n",
            CONTROLLERS: GOOD + own.format(8444) + 'NO_PROXY="B, a,a,"\nHTTP_PROXY=\n',
            "/etc/sysconfig/atomic-openshift-master": STALE,
            f"{CONTROLLERS}.2018-05-21@07:12:06~": STALE,
        }
        result = check({path.replace("atomic-openshift", flavour): text for path, text in files.items()}, "pre")
        assert (result["verdict"], result["checks"][0]["examined"]) == ("pass", 2)

    @pytest.mark.parametrize(
        ("api", "expected"), [("", "only_in_controllers"), (STALE.rstrip(), "files_disagree")], ids=["absent", "stale"]
    )
    def test_credentials_that_the_upgrade_would_lose(self, check, fix, api, expected):
        result = check({API: OLD + api, CONTROLLERS: GOOD}, "pre")
        assert codes(result) == [(expected, "fail")]
        assert "AWS_SECRET_ACCESS_KEY" in result["findings"][0]["message"]
        fix(result)
        assert check(None, "pre")["verdict"] == "pass"

    @pytest.mark.parametrize(("line", "code"), [("GOGC='1 2'", "will_be_mangled"), ("GOGC=1;true", "will_abort")])
    def test_what_harms_no_credential_for_sure_only_warns(self, check, line, code):
        assert codes(check({API: f"{line}\n"}, "pre")) == [(code, "warn")]

    def test_other_keys_only_warn(self, check):
        result = check({API: "GOGC=1\n", CONTROLLERS: "GOGC=2\nGOMAXPROCS=2\n"}, "pre")
        assert codes(result) == [("files_disagree", "warn"), ("only_in_controllers", "warn")]

    @pytest.mark.parametrize(
        ("line", "expected"),
        [
            ("DB_PASSWORD='hush b'", "will_be_mangled"),
            ("DB_PASSWORD=hush #b", "will_be_mangled"),
            ("DB_PASSWORD=hush$$", "will_be_mangled"),
            ("DB_PASSWORD=a;hush=b", "will_be_mangled"),
            ("export DB_PASSWORD=hush", "will_be_mangled"),
            ("HTTP_PROXY=http://u:a$hush@proxy", "will_abort"),
            ("HTTP_PROXY=http://u:a;hush@proxy", "will_abort"),
            ("HTTP_PROXY=http://u:a&hush@proxy", "will_abort"),
            (";DB_PASSWORD=hush", "will_abort"),
            ("hush", "conversion_fails"),
            ("HTTP_PROXY=http://u:hush\u00e9@proxy", "conversion_fails"),
            ("\ufeff# hush", "conversion_fails"),
        ],
    )
    def test_lines_that_do_not_survive_the_converter(self, check, line, expected):
        assert codes(check({API: f"{line}\n", CONTROLLERS: ""}, "pre")) == [(expected, "fail")]

    @pytest.mark.parametrize(
        "line", ["A_TOKEN='hush$a;b'", 'A_TOKEN="hush b"', "A_TOKEN = hush b\r", "hushAAAA==", "# caf\u00e9"]
    )
    def test_lines_that_do(self, check, line):
        assert check({API: f"{line}\n", CONTROLLERS: f"{line}\n"}, "pre")["verdict"] == "pass"

    @pytest.mark.parametrize(("env", "status"), [(STALE, "fail"), (GOOD + "A=x y\n", "fail"), (GOOD, "warn")])
    def test_an_existing_master_env_stops_the_conversion(self, check, fix, env, status):
        result = check({API: OLD + GOOD, CONTROLLERS: GOOD, ENV: env}, "pre")
        assert codes(result) == [("master_env_exists", status)]
        fix(result)
        assert check(None, "pre")["verdict"] == "pass"

    def test_an_upgrade_that_stays_below_310_converts_nothing(self, check):
        assert check({API: OLD, CONTROLLERS: GOOD}, "pre", target="3.9.99")["verdict"] == "pass"

    def test_a_converted_master_is_not_held_to_its_leftovers(self, check):
        files = {NODE: NEW, BACKUP: STALE, CONTROLLERS: STALE, ENV: GOOD}
        before = check(files, "pre", target="3.11")
        assert (before["verdict"], check(files, before=before, target="3.11")["verdict"]) == ("pass", "pass")
        assert codes(check(files | {ENV: STALE}, before=before, target="3.11")) == [("credentials_differ", "fail")]

    def test_a_master_env_that_aborts_is_not_recorded(self, check):
        result = check({NODE: NEW, ENV: "A=x y\n" + GOOD}, "pre", target="3.11")
        assert (codes(result), result["observations"]["checks"]) == ([("master_env_aborts", "fail")], {})

    def test_a_master_without_files_does_not_pass(self, check):
        assert check({"/etc/origin/master/master-config.yaml": "a"}, "pre")["verdict"] == "unknown"
        assert codes(check({BACKUP: GOOD}, "pre")) == [("no_master_env", "fail")]

    def test_a_flood_of_keys_is_not_all_hashed(self, check):
        result = check({NODE: "".join(f"A{number}=x\n" for number in range(500)) + GOOD}, "pre")
        recorded = result["observations"]["checks"]["sysconfig_credentials"]["node"]["each"]
        assert (result["verdict"], len(recorded), "AWS_SECRET_ACCESS_KEY" in recorded) == ("unknown", 40, True)


class TestAfter:
    def test_a_faithful_conversion_passes(self, check):
        old = OLD + GOOD + "NO_PROXY=a,b\nOPTIONS=--loglevel=2\n"
        before = check({API: old, CONTROLLERS: old, NODE: old}, "pre")
        env = "export AWS_ACCESS_KEY_ID='hush-id' # c\nAWS_SECRET_ACCESS_KEY=\"hush\"-good\nNO_PROXY=b,a\n"
        result = check({BACKUP: old, ENV: env + "DEBUG_LOGLEVEL=4\n", NODE: old + NEW}, before=before)
        assert (result["verdict"], result["checks"][0]["examined"]) == ("pass", 2)

    def test_only_the_baseline_knows_what_the_controllers_had(self, check):
        before = check({API: OLD + STALE, CONTROLLERS: GOOD}, "pre")
        files = {BACKUP: STALE, ENV: STALE}
        result = check(files, before=before)
        assert (codes(result), variables(result)) == ([("credentials_differ", "fail")], ["AWS_SECRET_ACCESS_KEY"])
        assert "No file here has the old value" in result["findings"][0]["remedy"]
        assert check(files)["verdict"] == "unknown"
        assert check(files | {ENV: GOOD}, before=before)["verdict"] == "pass"

    @pytest.mark.parametrize(("env", "expected"), [(STALE, "credentials_differ"), ("A=x", "credentials_missing")])
    def test_a_surviving_file_is_compared_and_copied_from(self, check, fix, env, expected):
        result = check({API: STALE, CONTROLLERS: GOOD, ENV: env})
        assert codes(result) == [(expected, "fail")]
        fix(result)
        assert check(None)["verdict"] == "pass"

    def test_a_mismatch_with_the_backup_fails(self, check):
        assert codes(check({BACKUP: GOOD, ENV: STALE})) == [("credentials_differ", "fail"), ("not_carried", "unknown")]

    def test_a_line_that_bash_would_misread_is_not_copied(self, check):
        result = check({CONTROLLERS: "HTTPS_PROXY=http://u:hush$a@proxy\n", ENV: ""})
        assert f"that {CONTROLLERS} has for HTTPS_PROXY, in single quotes" in result["findings"][0]["remedy"]
        assert not any("master-restart" in (step["command"] or "") for step in result["findings"][0]["fix"]["steps"])

    def test_nothing_to_compare_with_is_unknown(self, check):
        assert codes(check({ENV: GOOD})) == [("not_carried", "unknown")]

    def test_a_cloud_without_credentials_passes(self, check):
        assert check({BACKUP: OLD, ENV: ""}, before=check({API: OLD, CONTROLLERS: OLD}, "pre"))["verdict"] == "pass"

    def test_other_and_added_keys_warn(self, check):
        result = check({CONTROLLERS: "GOGC=1\n", ENV: GOOD + "GOMAXPROCS=2\n"})
        assert codes(result) == [("credentials_added", "warn"), ("settings_differ", "warn")]

    def test_a_host_lost_from_no_proxy_fails(self, check):
        assert codes(check({CONTROLLERS: "no_proxy=a,b\n", ENV: "no_proxy=a\n"})) == [("credentials_differ", "fail")]

    def test_ignored_keys_may_change(self, check):
        before = check({API: GOOD, CONTROLLERS: GOOD}, "pre")
        assert check({BACKUP: GOOD, ENV: STALE}, before=before, ignore_keys=["AWS_SECRET_*"])["verdict"] == "pass"

    @pytest.mark.parametrize("line", ["A=hush hush", "A=a$hush", "A=it'shush", "hush", "; hush", "A=a|hush"])
    def test_an_abort_names_the_line_and_quotes_nothing(self, check, line):
        result = check({CONTROLLERS: GOOD, ENV: f"{GOOD}{line}\n"})
        assert (codes(result), result["findings"][0]["evidence"]) == ([("master_env_aborts", "fail")], {"line": 3})

    @pytest.mark.parametrize(
        ("env", "expected"),
        [
            (GOOD.replace("\n", "\r\n"), "carriage_return"),
            (GOOD + "\r\n", "carriage_return"),
            ("\ufeff" + GOOD, "master_env_aborts"),
        ],
    )
    def test_a_file_saved_on_windows(self, check, fix, env, expected):
        result = check({CONTROLLERS: GOOD.replace("\n", "\r\n"), ENV: env})
        assert codes(result) == [(expected, "fail")]
        fix(result)
        assert check(None)["verdict"] == "pass"

    def test_utf16_is_named(self, check):
        assert "UTF-8" in check({CONTROLLERS: GOOD, ENV: GOOD.encode("utf-16")})["findings"][0]["remedy"]

    @pytest.mark.parametrize("env", ["A_TOKEN=$(cat /hush)\n", ". /hush\nA_TOKEN=hush\n"])
    def test_shell_code_is_unknown(self, check, env):
        assert codes(check({CONTROLLERS: "A_TOKEN=hush\n", ENV: env})) == [("not_carried", "unknown")]

    def test_a_password_that_bash_now_expands_fails(self, check):
        text = "A_TOKEN=hush$$\n"
        assert codes(check({CONTROLLERS: text, ENV: text})) == [("credentials_differ", "fail")]

    @pytest.mark.parametrize("files", [{API: OLD + GOOD, CONTROLLERS: GOOD}, {BACKUP: GOOD}])
    def test_no_master_env_after_310_fails(self, check, files):
        assert codes(check(files)) == [("no_master_env", "fail")]

    def test_a_39_master_that_was_to_stay_at_39(self, check):
        files = {API: OLD + GOOD, CONTROLLERS: GOOD}
        before = check(files, "pre", target="3.9")
        assert [check(files, before=record, target="3.9")["verdict"] for record in (before, None)] == ["pass", "pass"]
        assert check(files, target=None)["verdict"] == "unknown"
        assert codes(check({API: OLD, CONTROLLERS: STALE}, before=before, target="3.9")) == [
            ("credentials_differ", "fail")
        ]

    def test_a_damaged_record_is_an_error(self, check):
        before = {"observations": {"checks": {"sysconfig_credentials": {"master": {"each": 1}}}}}
        assert codes(check({ENV: GOOD}, before=before)) == [("unreadable", "error")]


class TestNode:
    def test_its_file_is_held_to_the_baseline(self, check):
        before = check({NODE: OLD + GOOD}, "pre")
        assert check({NODE: NEW + GOOD + "BOOTSTRAP_CONFIG_NAME=a\n"}, before=before)["verdict"] == "pass"
        result = check({NODE: NEW}, before=before)
        assert (codes(result), result["findings"][0]["subject"]) == ([("credentials_missing", "fail")], f"host1:{NODE}")

    def test_without_a_baseline_it_is_skipped(self, check):
        assert check({NODE: GOOD})["verdict"] == "skip"


class TestNoProxy:
    BEFORE, GROWN = "NO_PROXY=.svc,hush.lan\n", "NO_PROXY=.svc,169.254.169.254,HUSH.lan\n"
    SWAPPED = "NO_PROXY=.svc,169.254.169.254,lb.lan\n"

    def as_of_100(self, result):
        for record in result["observations"]["checks"]["sysconfig_credentials"].values():
            if isinstance(record, dict):
                del record["entries"]
                record["each"]["NO_PROXY"] = fingerprint("NO_PROXY", ".svc,hush.lan", record["salt"]).split("$")[2]
        checks = result["observations"]["checks"]
        entry = {"frozen": False, "checks": {name: {"observation": data} for name, data in checks.items()}}
        opened = from_format_1({**SAMPLE_BASELINE, "hosts": {"host1": entry}})["hosts"]["host1"]
        checks |= {name: check["observation"] for name, check in opened["checks"].items()}
        return result

    def test_only_a_lost_entry_matters(self, check):
        before = check({NODE: OLD + self.BEFORE}, "pre")
        assert check({NODE: NEW + self.GROWN}, before=before)["verdict"] == "pass"
        lost = check({NODE: NEW + self.SWAPPED}, before=before)
        assert codes(lost) == [("credentials_differ", "fail")]
        assert "openshift_no_proxy" in lost["findings"][0]["remedy"]
        assert [kind for kind, _, _ in lost["findings"][0]["links"]["affects"]] == ["Host"]

    def test_nor_does_it_matter_against_a_file_or_from_nothing(self, check):
        assert check({CONTROLLERS: self.BEFORE, ENV: self.GROWN})["verdict"] == "pass"
        assert check({CONTROLLERS: "", ENV: self.GROWN})["verdict"] == "pass"

    @pytest.mark.parametrize(("api", "verdict"), [(GROWN, "pass"), (SWAPPED, "fail")])
    def test_the_api_file_may_list_more_than_the_controllers(self, check, api, verdict):
        assert check({API: OLD + api, CONTROLLERS: self.BEFORE}, "pre")["verdict"] == verdict

    @pytest.mark.parametrize(
        ("after", "expected"),
        [(BEFORE, []), (GROWN, [("no_proxy_changed", "warn")]), ("", [("credentials_missing", "fail")])],
    )
    def test_a_baseline_of_100_tells_only_that_the_set_changed(self, check, after, expected):
        before = self.as_of_100(check({NODE: OLD + self.BEFORE}, "pre"))
        assert codes(check({NODE: NEW + after}, before=before)) == expected

    @pytest.mark.parametrize(("env", "verdict"), [(GROWN, "pass"), (SWAPPED, "fail")])
    def test_unless_the_old_file_is_left(self, check, env, verdict):
        before = self.as_of_100(check({API: OLD + self.BEFORE, CONTROLLERS: self.BEFORE}, "pre"))
        assert check({BACKUP: self.BEFORE, ENV: env}, before=before)["verdict"] == verdict


class TestOptions:
    def test_files_may_be_named(self, check):
        files = {NODE: "", "/etc/old/controllers": GOOD, "/etc/old/api": STALE, "/etc/new": STALE, ENV: GOOD}
        options = {"sysconfig": ["/etc/old/controllers", "/etc/old/api"], "master_env": "/etc/new"}
        assert codes(check(files, **options)) == [("credentials_differ", "fail")]

    def test_a_named_file_that_is_not_there_is_an_error(self, check):
        assert "/etc/typo" in check({API: GOOD}, "pre", sysconfig=["/etc/typo"])["findings"][0]["message"]

    @pytest.mark.parametrize("options", [{"master_env": "master.env"}, {"sysconfig": [API, ENV]}])
    def test_bad_paths_are_refused(self, check, options):
        with pytest.raises(errors.BadInput, match="sysconfig"):
            check({API: GOOD, ENV: GOOD}, **options)

    def test_a_file_past_the_limit_is_an_error(self, check, tmp_path):
        write_files(tmp_path, {ENV: GOOD})
        os.truncate(tmp_path / ENV.lstrip("/"), 5 << 20)
        assert codes(check(None)) == [("unreadable", "error")]
