import hashlib
import json
import shutil

import pytest
import yaml
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from plugins.module_utils._model.findings import Advice, Finding, Note
from tests.unit.harness import codes
from tests.unit.made_certificates import Made, encoded
from tests.unit.module_utils._checks.kubeadm_builders import manifest
from tests.unit.staged_host import KUBEADM_NODE, SHELLS, StagedHost, compare

CHECK = "master_agreement"
OLD, NEW = Made("old"), Made("new")
K1, K2 = ({"name": name, "secret": encoded(f"{name} is a weak passphrase")} for name in ("k1", "k2"))


def public(made):
    return made.private.public_key().public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo).decode()


def providers(*keys, dump=yaml.safe_dump):
    listed = [{"aescbc": {"keys": list(keys)}}, {"identity": {}}]
    return dump({"resources": [{"resources": ["secrets"], "providers": listed}]})


def staged(folder, signer=OLD, accepted=None, encryption="", names=("api.lab.test",), flags=(), shell="dash", **more):
    flags = [*flags, "--service-account-key-file=/k/verify", "--service-account-signing-key-file=/k/sign"]
    flags += ["--tls-cert-file=/k/tls", *(["--encryption-provider-config=/k/enc"] if encryption else [])]
    certificate = Made("server", OLD, names=names)
    files = {
        "/k/sign": signer.key,
        "/k/verify": accepted or public(signer),
        "/k/enc": encryption,
        "/k/tls": certificate.pem + certificate.key,
        "/etc/kubernetes/admin.conf": "clusters:\n- cluster:\n    server: https://api.lab.test:6443\n",
    }
    host = StagedHost(folder, KUBEADM_NODE | manifest(*flags, **more) | files, shell, folder.name)
    return host.tools(**{tool: f'exec {shutil.which(tool)} "$@"' for tool in ("openssl", "sha256sum")})


def remarks(folder, usual, third):
    settings = {"cp1": usual, "cp2": usual, "cp3": usual | third}
    return compare(
        CHECK, {name: staged(folder / name, **one).check(CHECK, name=name) for name, one in settings.items()}
    )


def found(events):
    return [(one.host, one.code.name, one.status) for one in events if isinstance(one, Finding)]


ISSUER, AUDIENCE = "--service-account-issuer=https://", "--api-audiences=https://10.0.0."


@pytest.mark.parametrize(
    ("usual", "third", "code", "status"),
    [
        ({}, {"signer": NEW}, "token_keys", "fail"),
        ({}, {"signer": NEW, "accepted": public(NEW) + public(OLD)}, "token_keys", "fail"),
        ({"encryption": providers(K1)}, {"encryption": providers(K2, K1)}, "encryption_keys", "fail"),
        ({"encryption": providers(K1)}, {"encryption": providers(K1 | {"name": "other"})}, "encryption_keys", "fail"),
        ({"encryption": providers(K1)}, {"encryption": providers(K2 | {"name": "k1"})}, "encryption_keys", "fail"),
        ({"encryption": providers(K1)}, {"encryption": ""}, "encryption_keys", "fail"),
        ({}, {"names": ["cp3"]}, "name_missing", "fail"),
        ({"flags": [ISSUER + "a"]}, {"flags": [ISSUER + "b"]}, "settings_differ", "fail"),
        ({"flags": [AUDIENCE + "1"]}, {"flags": [AUDIENCE + "2"]}, "settings_differ", "warn"),
    ],
)
def test_the_master_that_differs_is_named(tmp_path, usual, third, code, status):
    assert found(remarks(tmp_path, usual, third)) == [("cp3", code, status)]


@pytest.mark.parametrize(
    ("usual", "third"),
    [
        ({"accepted": public(OLD) + public(NEW)}, {"signer": NEW}),
        ({}, {"accepted": OLD.key}),
        ({"encryption": providers(K1, K2)}, {"encryption": providers(K2, K1, dump=json.dumps)}),
        ({}, {"names": ["*.lab.test", "cp3"]}),
        ({"names": ["behind-a-proxy"]}, {}),
        ({"flags": [ISSUER + "a"]}, {"flags": [ISSUER + "a", ISSUER + "b"], "version": "v1.34.1"}),
        ({}, {"flags": ["--profiling=false"], "version": "v1.34.1"}),
        ({"flags": ["--advertise-address=10.0.0.1"]}, {"flags": ["--advertise-address=10.0.0.3"]}),
    ],
)
def test_what_a_rotation_or_a_rolling_upgrade_passes_through_is_no_difference(tmp_path, usual, third):
    assert remarks(tmp_path, usual, third) == []


def test_another_setting_is_only_remarked(tmp_path):
    (advice,) = remarks(tmp_path, {}, {"flags": ["--profiling=false"]})
    assert advice == Advice("Its kube-apiserver differs from that of cp1 and cp2 in --profiling.", "cp3")


def test_keys_that_could_not_all_be_read_are_not_compared(tmp_path):
    (note,) = remarks(tmp_path, {}, {"accepted": NEW.key + OLD.key})
    assert (type(note), note.host) == (Note, "cp3")


def test_a_single_master_must_accept_its_own_tokens(tmp_path):
    assert codes(staged(tmp_path, accepted=public(NEW)).check(CHECK)) == [("token_keys", "fail")]


def test_a_gate_compares_a_master_with_what_it_had(tmp_path):
    was = staged(tmp_path / "was", encryption=providers(K1)).check(CHECK)["observations"]["checks"]
    gate = {"phase": "post", "moments": ["after_master"], "recorded": {"before_node": was}}
    assert codes(staged(tmp_path / "same", encryption=providers(K1)).check(CHECK, **gate)) == []
    assert codes(staged(tmp_path / "lost").check(CHECK, **gate)) == [("encryption_keys", "fail")]


@pytest.mark.parametrize("shell", SHELLS)
def test_no_key_leaves_and_a_fingerprint_cannot_be_made_from_a_guess(tmp_path, shell):
    hosts = [staged(tmp_path / str(n), key, key.key, providers(K1), shell=shell) for n, key in enumerate((OLD, NEW))]
    one, other = (host.check(CHECK)["observations"]["checks"][CHECK]["encryption"]["used"] for host in hosts)
    sent = hosts[0].sent()
    assert set(one[0].split()[1:]).isdisjoint(other[0].split())
    assert "PRIVATE" not in sent
    assert OLD.key.splitlines()[1] not in sent
    assert K1["secret"] not in sent
    assert hashlib.sha256(K1["secret"].encode()).hexdigest()[:24] not in sent
