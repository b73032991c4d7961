import hashlib
import json
from unittest import mock

from plugins.module_utils._formats import fingerprints as module

VALUES = {"A": "same", "B": "same", "C": "other \udcff"}


def test_changed_and_missing_keys_are_named():
    record = json.loads(json.dumps(module.fingerprints(VALUES, module.new_salt())))
    assert module.changed_keys(record, {**VALUES, "D": "new"}) == []
    assert module.changed_keys(record, {"A": "same", "B": "changed"}) == ["B", "C"]


def test_equal_values_cannot_be_told_from_their_hashes():
    records = [module.fingerprints(VALUES, module.new_salt()) for _ in range(2)]
    assert len({digest for record in records for digest in record["each"].values()}) == 6


def test_an_unchanged_file_costs_one_hash():
    record = module.fingerprints(VALUES, module.new_salt())
    module._slow_hash.cache_clear()
    with mock.patch.object(hashlib, "scrypt", wraps=hashlib.scrypt) as scrypt:
        module.changed_keys(record, VALUES)
    assert scrypt.call_count == 1


def test_two_secrets_have_no_hash_of_all_and_are_still_compared():
    two = {"A": "one", "B": "two", "NO_PROXY": "a.example"}
    record = module.fingerprints(two, module.new_salt())
    assert (record["all"], module.changed_keys(record, two)) == ("", [])
    assert module.changed_keys(record, {**two, "B": "changed"}) == ["B"]
