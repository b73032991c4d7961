"""Turn the values of any release of Ansible into plain data."""

import numbers
import re

from ansible.errors import AnsibleError


class Problem(Exception):
    """Its message is all that the operator sees."""


def as_unicode(text):
    """What Ansible wants back. This also decrypts a vault's text."""
    return text.decode("utf-8", "replace") if isinstance(text, bytes) else type(b"".decode())(text)


def native(text):
    data = as_unicode(text).encode("utf-8", "replace")
    return data if str is bytes else data.decode("utf-8")


def plain(value):
    if value is None or isinstance(value, numbers.Real):
        return value
    if isinstance(value, (list, tuple)):
        return [plain(item) for item in value]
    if hasattr(value, "items"):
        return {native(key): plain(item) for key, item in value.items()}
    return native(value)


def worked_out(names, template):
    """`template(name)` gives a variable's value, or raises."""
    values = {}
    for name in names:
        try:
            values[native(name)] = plain(template(name))
        except AnsibleError as error:
            # The whole message may quote the value, which may be a secret.
            found = re.search(r"'\w+' is undefined|has no attribute '\w+'", str(error))
            reason = found.group() if found else "a template or a vault fails"
            raise Problem("%s cannot be worked out: %s." % (native(name), reason))
    return values


def series(version):
    return [int(part) for part in version.split(".")[:2]]
