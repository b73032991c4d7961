"""What Helm, and an add-on that does not fit the release, say."""

from __future__ import annotations

from collections.abc import Mapping

from ...api import Fix, by_hand, command, risk, shell
from .signature import Program, Speaker, do

_UPGRADE = "Upgrade it to a version that supports this Kubernetes release."
_NO_KIND = r"no matches for kind \W{0,3}(?P<kind>\w+)\W{0,3} in version \W{0,3}(?P<api>[\w./-]+)"

# What goes with an object of these kinds.
_HOLDS = {
    "CustomResourceDefinition": "every object of its kind",
    "Namespace": "everything in it",
    "PersistentVolume": "its data, unless its reclaim policy is Retain",
    "PersistentVolumeClaim": "its data, unless its volume's reclaim policy is Retain",
    "Secret": "keys that may exist nowhere else",
    "Service": "its addresses",
}
_WORKLOADS = ("DaemonSet", "Deployment", "StatefulSet")


def _make_anew(_speaker: Speaker, names: Mapping[str, str]) -> Fix:
    kind, it = names["kind"], f"the {names['kind']} {names['name']}"
    keep = f"Set the chart's or the manifest's value back to what {it} has"
    if kind in _HOLDS:
        warning = risk(f"If you delete {it}, you lose {_HOLDS[kind]}.")
        return warning + by_hand(f"{keep}. If the change is needed, back that up first, and then have it made anew.")
    anew = by_hand(f"{keep}. Or save it with get -o yaml and delete it, so that it is made anew.")
    if kind not in _WORKLOADS:
        return anew
    claims = " Its claims go too, if its persistentVolumeClaimRetentionPolicy says so." if kind == "StatefulSet" else ""
    return risk(f"Its pods go with it, unless you delete it with --cascade=orphan.{claims}") + anew


def _leave_stored_version(speaker: Speaker, names: Mapping[str, str]) -> Fix:
    cli, crd = speaker.cli, names["crd"]
    storage = command(cli, "get", "crd", crd, "-o", "jsonpath={.spec.versions[?(@.storage==true)].name}")
    objects = command(cli, "get", crd, "-A", "-o")
    forget = command(cli, "patch", "crd", crd, "--subresource=status", "--type=merge", "-p")
    steps = (
        f'stored=$({storage}) && test "$stored" != {command(names["version"])}',
        f"objects=$({objects} name)",
        f'{{ test -z "$objects" || {objects} json | {cli} replace -f -; }}',
        f"""{forget} '{{"status":{{"storedVersions":["'"$stored"'"]}}}}'""",
    )
    purpose = "Write each object again, which stores it in the present version, and only then strike the old one off."
    other = f"If {names['version']} is still the version that is stored, first install a release that serves both."
    return shell(" && ".join(steps), purpose=purpose) + by_hand(f"{other} Then apply the new CRD again.")


ROWS = (
    Program.POD.prints(
        "helm_removed_api",
        "helm: pkg/action/upgrade.go",
        ("current release manifest|release manifest contains removed", _NO_KIND),
        "The stored Helm release holds a {kind} of {api}, which is no longer served, so Helm cannot upgrade it.",
        do("Take it out of the stored release with the plugin: run helm mapkubeapis on the release. Then upgrade."),
    ),
    Program.POD.prints(
        "helm_pending",
        "helm: pkg/action",
        r"another operation \(install/upgrade/rollback\) is in progress",
        "An interrupted run left the Helm release pending.",
        do("Find the last deployed revision with helm history, and return to it with helm rollback."),
    ),
    Program.POD.prints(
        "helm_ownership",
        "helm: pkg/action/validate.go",
        r"exists and cannot be imported into the current release",
        "An object of the chart already exists, and does not belong to the Helm release.",
        do("Give that object the label and the annotations that the line asks for, so that Helm adopts it."),
    ),
    Program.POD.prints(
        "helm_no_release",
        "helm: pkg/storage/driver",
        r"has no deployed releases",
        "No revision of the Helm release ever succeeded, so Helm does not upgrade it.",
        do(
            "See why the first one failed, with helm history. Then uninstall the release, and install it again.",
            warning="An uninstall deletes the chart's claims and CRDs, with their data. Back up any that are in use.",
        ),
    ),
    Program.API_CLIENT.prints(
        "immutable_field",
        "kubernetes: apimachinery/pkg/api/validation",
        (
            r"(?<![\w.])(?P<kind>\w+)(?:\.[\w.]+)? [\\\"']{1,3}(?P<name>[\w.-]+)\W{1,3} is invalid: ",
            r"(?:field|spec) is immutable|updates to statefulset spec for fields other than",
        ),
        "The new version changes a field of the {kind} {name} that cannot be changed.",
        _make_anew,
    ),
    (Program.API_CLIENT | Program.UPGRADER).prints(
        "stored_version_dropped",
        "kubernetes: apiextensions-apiserver/pkg/apis/apiextensions/validation",
        (
            r"[\"'](?P<crd>[a-z0-9][\w.-]{0,250})\W{1,3} is invalid: \[?status\.storedVersions\[\d+\]: Invalid value: ",
            r"(?P<version>v\d\w{0,20})\W{1,3}: (?:must appear in|missing from) spec\.versions",
        ),
        "The new CRD {crd} lacks the version {version}, in which objects may still be stored.",
        _leave_stored_version,
    ),
    Program.POD.prints(
        "release_unsupported",
        "helm: pkg/action; aws/karpenter-provider-aws; knative/pkg",
        r"chart requires kubeVersion: .{1,80} incompatible with Kubernetes|is not compatible with K8s version"
        r"|kubernetes version \S+ is not compatible, need at least",
        "This version of it refuses this Kubernetes release.",
        do("Change it to a version that supports this Kubernetes release."),
    ),
    Program.POD.prints(
        "self_link",
        "kubernetes: client-go/tools/reference",
        r"getting claim reference: selfLink was empty",
        "It needs selfLink, which is empty since 1.20.",
        do(f"{_UPGRADE} nfs-client-provisioner became nfs-subdir-external-provisioner: take 4.0.0 or later."),
    ),
    Program.POD.prints(
        "version_fields",
        "strimzi/strimzi-kafka-operator: issue 11456",
        r"Unrecognized field \W{1,3}(?:emulationM|minCompatibilityM)",
        "Its fabric8 client cannot read the fields that this release added to /version.",
        do(
            f"{_UPGRADE} For Strimzi that is 0.45.1, 0.46.0 or later. Until then, give its operator the variable "
            "STRIMZI_KUBERNETES_VERSION, with the cluster's version in the form major=1,minor=33."
        ),
    ),
    Program.API_CLIENT.prints(
        "exec_plugin_version",
        "kubernetes: client-go/plugin/pkg/client/auth/exec",
        r"exec plugin: invalid apiVersion",
        "Its kubeconfig asks for a version of the exec plugin's API that has been removed.",
        do("Upgrade the plugin, and write the kubeconfig again with client.authentication.k8s.io/v1beta1 or v1."),
    ),
    Program.API_CLIENT.prints(
        "kind_not_served",
        "kubernetes: apimachinery/pkg/api/meta",
        _NO_KIND,
        "It uses {kind} of {api}, which the cluster does not serve.",
        do(f"{_UPGRADE} If {{kind}} is its own, install its CRDs."),
    ),
    Program.API_CLIENT.prints(
        "resource_not_served",
        "kubernetes: client-go/tools/cache",
        (r"[Ff]ailed to (?:list|watch) \*?(?P<kind>v\w+\.\w+)", "the server could not find the requested resource"),
        "It watches {kind}, which the cluster does not serve.",
        do(f"{_UPGRADE} If {{kind}} is its own, install its CRDs."),
    ),
    Program.API_CLIENT.prints(
        "cloud_credentials",
        "kubernetes-sigs/aws-ebs-csi-driver: issue 763",
        r"NoCredentialProviders|no EC2 IMDS role found",
        "It finds no AWS credentials.",
        do(
            "Give it its keys or its IAM role again. If it used the node's role, the new nodes may keep pods from "
            "the metadata service (a hop limit of 1)."
        ),
    ),
    Program.POD.prints(
        "no_metadata_service",
        "aws/aws-sdk-go-v2: feature/ec2/imds; aws/aws-sdk-go: aws/ec2metadata",
        (
            r"operation error ec2imds: |EC2MetadataError: |EC2Metadata request",
            r"deadline exceeded|[Tt]imeout|code: 401",
        ),
        "It does not reach the metadata service of EC2.",
        do(
            "The node may keep pods from that service, as those of AL2023 do by default. Give the program what it "
            "asks for there, such as its region and VPC, in its own settings. Or set HttpPutResponseHopLimit to 2 in "
            "the nodes' launch template, which lets every pod use the node's role."
        ),
    ),
    Program.API_CLIENT.prints(
        "cloud_permission",
        "kubernetes-sigs/aws-ebs-csi-driver: issues 1010 and 1342",
        r"UnauthorizedOperation: |[Nn]ot authorized to perform:? (?:sts|ec2|elasticloadbalancing):",
        "AWS refuses its IAM role.",
        do("Attach the policy that comes with this version of it to its role, and check the role's trust policy."),
    ),
    Program.API_CLIENT.prints(
        "discovery_failed",
        "kubernetes: client-go/discovery",
        r"unable to retrieve the complete list of server APIs: (?P<api>[\w./-]+): (?!the server could not find)",
        "The aggregated API {api} does not answer, so it cannot list the cluster's APIs.",
        do("Get the pods behind that APIService ready, or delete it if it is a leftover.", "{cli} get apiservices"),
        symptom=True,
    ),
    Program.API_CLIENT.prints(
        "api_not_served",
        "kubernetes: client-go/discovery",
        r"(?P<api>\b[a-z][a-z0-9.]{1,80}/v\d+(?:alpha|beta)\d+)\b.{0,80}the server could not find the requested res",
        "It uses {api}, which the cluster does not serve.",
        do(_UPGRADE),
    ),
)
