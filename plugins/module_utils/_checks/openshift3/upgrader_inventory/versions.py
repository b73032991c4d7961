"""The inventory's versions and registries, as the role openshift_version and sanity_checks.py judge them."""

from __future__ import annotations

import fnmatch
import re

from ...._evidence.installers.openshift import NODE_DIR
from ...api import MASTER, bounded, dig, entries
from ...common.openshift.openshift_ansible import V310, V311
from .removed_variables import GLUSTER_IMAGES
from .view import BAD_VALUE, MISSING_VARIABLE, WRONG_VERSION, Refusal, Refusals, Variables

_ENTERPRISE, _NEEDS_LOGIN = "openshift-enterprise", "registry.redhat.io"
API_POD = f"{NODE_DIR}/pods/apiserver.yaml"
# The first patch release whose pre_pull.yml has no condition.
_ALWAYS_PULLS = {V310: 112, V311: 81}
_ALLOWED = "openshift_master_image_policy_allowed_registries_for_import"
# Upstream means to hold oreg_url to the list too, but a missing comma leaves it out.
_HELD_TO_ALLOWED = (
    *(f"openshift_{name}_image_prefix" for name in ("metrics", "logging", "service_catalog")),
    "openshift_docker_insecure_registries",
)


def deployment(inventory: Variables) -> Refusals:
    if inventory.deployment_type not in (None, "origin", _ENTERPRISE):
        reason = f"openshift_deployment_type is neither origin nor {_ENTERPRISE}."
        yield Refusal(BAD_VALUE, "openshift_deployment_type", reason, "Set it to the one that is installed.")


def pinned_versions(inventory: Variables) -> Refusals:
    target = inventory.target
    tag = r"v\d+\.\d+(\.\d+)*(-\d+(\.\d+)*)?" if inventory.deployment_type == _ENTERPRISE else r"v\d+\.\d+.*"
    package = f"-{target}*" if target.patch is None else f"-{target}"
    for name, form, right in (("openshift_pkg_version", "-.*", package), ("openshift_image_tag", tag, f"v{target}")):
        value = inventory.get(name)
        if value in (None, ""):
            continue
        setting, advice = f"{name} is {bounded(str(value), 60)}", f'Set {name}="{right}", or remove it.'
        patch = re.search(r"\d+\.\d+\.(\d+)", str(value))
        if not isinstance(value, str):
            yield Refusal(BAD_VALUE, name, f"{name} is read as a number, and not as text.", advice)
        elif inventory.release not in value:
            yield Refusal(WRONG_VERSION, name, f"{setting}, which is no version of {inventory.release}.", advice)
        elif not re.fullmatch(form, value):
            yield Refusal(BAD_VALUE, name, f"{setting}, which does not have the form {right}.", advice)
        elif patch and target.patch not in (None, int(patch[1])):
            yield Refusal(
                WRONG_VERSION, name, f"{setting}, so the upgrade will not bring {target}.", advice, stops=False
            )


def release(inventory: Variables) -> Refusals:
    name = "openshift_release"
    if (value := inventory.get(name)) is None:
        return
    text, advice = str(value).removeprefix("v"), f'Set {name}="{inventory.release}", with the quotes.'
    setting = f"{name} is {bounded(str(value), 60)}"
    if not re.fullmatch(r"\d+(\.\d+){1,3}", text):
        yield Refusal(BAD_VALUE, name, f"{setting}, which is not a version.", advice)
    elif f"{text}.".startswith(f"{inventory.release}."):
        return
    elif inventory.release == V311:
        yield Refusal(WRONG_VERSION, name, f"{setting}, which is not {V311}.", advice)
    else:
        reason = f"{setting}. The upgrade to {V310} overrides that, but the other playbooks will go by it."
        yield Refusal(WRONG_VERSION, name, reason, advice, stops=False)


def fixed_tag(inventory: Variables) -> Refusals:
    """A tag in place of ${version} overrides openshift_image_tag."""
    tag = re.search(r":(v3\.\d+)[\w.-]*$", str(inventory.get("oreg_url")))
    if tag and tag[1] != f"v{inventory.release}":
        reason = f"oreg_url ends in a tag of {tag[1]}, so the upgrade will keep the images of that release."
        yield Refusal(WRONG_VERSION, "oreg_url", reason, "End it in :${version} instead.", stops=False)


def floating_tag(inventory: Variables) -> Refusals:
    """Early releases pull an image only if the host has none with that tag."""
    host, target, floating = inventory.host, inventory.target, f"v{inventory.release}"
    if target.patch is None or target.patch >= _ALWAYS_PULLS[inventory.release] or MASTER not in host.roles:
        return
    # Every release of OKD is numbered 0, and says nothing of its playbooks.
    if inventory.deployment_type != _ENTERPRISE:
        return
    tag = inventory.get("openshift_image_tag") if "openshift_image_tag" in inventory else floating
    if tag == floating and re.search(rf"(?m)image:.*:{re.escape(floating)}['\"]?\s*$", host.text(API_POD) or ""):
        reason = (
            f"The control plane runs the floating tag {floating}, and the inventory leads to the same tag. "
            f"openshift-ansible {target} pulls no image that the host already has, so the control plane will stay old."
        )
        yield Refusal(
            WRONG_VERSION, "openshift_image_tag", reason, f'Set openshift_image_tag="v{target}".', stops=False
        )


def registry_login(inventory: Variables) -> Refusals:
    if inventory.release != V311 or not inventory.lacking("oreg_auth_password"):
        return
    by_default = "oreg_url" not in inventory and inventory.deployment_type == _ENTERPRISE
    if by_default or _NEEDS_LOGIN in str(inventory.get("oreg_url")):
        reason = f"The images of {V311} come from {_NEEDS_LOGIN}, and the inventory has no oreg_auth_password for it."
        advice = (
            "Set oreg_auth_user and oreg_auth_password, or point oreg_url at your mirror. "
            "If you give them to the upgrader with -e, give them to this playbook too."
        )
        yield Refusal(MISSING_VARIABLE, "oreg_auth_password", reason, advice)


def allowed_registries(inventory: Variables) -> Refusals:
    if inventory.release != V311:
        return
    allowed = inventory.get(_ALLOWED)
    if allowed is None:
        policy = entries(inventory.get("openshift_master_image_policy_config"), "allowedRegistriesForImport")
        allowed = [dig(entry, "domainName", "") for entry in policy] or None
    elif not isinstance(allowed, list):
        yield Refusal(BAD_VALUE, _ALLOWED, f"{_ALLOWED} is not a list.", "Write it as a list of registries.")
        return
    for name in _HELD_TO_ALLOWED if allowed is not None else ():
        value = inventory.get(name) or []
        for registry in value if isinstance(value, list) else [value]:
            host = re.split("[:/]", str(registry).rpartition("://")[2].rpartition("@")[2])[0].lower()
            if not any(fnmatch.fnmatch(host, str(pattern).rsplit(":", 1)[0]) for pattern in allowed):
                reason = f"{name} names a registry that the inventory's image policy does not allow."
                yield Refusal(BAD_VALUE, name, reason, f"Add that registry to {_ALLOWED}.")
                break


def gluster_images(inventory: Variables) -> Refusals:
    for name in GLUSTER_IMAGES if inventory.release == V310 else ():
        # Upstream, too, looks no further than the first that is unset.
        if not (image := inventory.get(name)):
            return
        if ":" not in str(image).rpartition("/")[2]:
            yield Refusal(BAD_VALUE, name, f"{name} has no tag.", "Add the version to it, after a colon.")


RULES = (
    deployment,
    pinned_versions,
    release,
    fixed_tag,
    floating_tag,
    registry_login,
    allowed_registries,
    gluster_images,
)
