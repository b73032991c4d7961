"""What admission and authorization say when they refuse a request."""

from __future__ import annotations

import json
from collections.abc import Mapping

from ...api import PROGRAMS, Fix, Part, Ref, as_choice, by_hand, command, is_platform_namespace, risk, shell, way_back
from ..pods.repairs import ENFORCE, meet_pod_security, patch, retry
from .signature import FixTemplate, Program, Speaker, do, when

_CONFIGURATIONS = "validatingwebhookconfigurations,mutatingwebhookconfigurations"
_FIND_WEBHOOK = (
    f"{{cli}} get {_CONFIGURATIONS} "
    "-o 'custom-columns=KIND:.kind,NAME:.metadata.name,WEBHOOKS:.webhooks[*].name' | grep -F {webhook}"
)


def _refused(speaker: Speaker) -> list[Ref]:
    """The workload whose pods were refused. A line from a pod on a node is about some request of its own."""
    return [speaker.workload] if speaker.workload and not speaker.node else []


def _open_webhook(speaker: Speaker, names: Mapping[str, str]) -> Fix:
    """For a program that must start before the pod network does, and so cannot reach even a healthy backend."""
    rows = r'jsonpath={range .items[*]}{.kind}/{.metadata.name} {.webhooks[*].name} {"\n"}{end}'
    name = names["webhook"]
    find = f"{command(speaker.cli, 'get', _CONFIGURATIONS, '-o', rows)} | {command('grep', '-F', f' {name} ')}"

    def with_policy(policy: str) -> Fix:
        change = json.dumps({"webhooks": [{"name": name, "failurePolicy": policy}]})
        return shell(f"{find} | cut -d' ' -f1 | {command('xargs', speaker.cli, 'patch', '-p', change)}")

    warning = (
        f"While its failurePolicy is Ignore, requests pass unchecked whenever {name} does not answer. Set it back once "
        "the node is up. Its pods may be healthy: the way to them is not there before this program runs."
    )
    return risk(warning) + with_policy("Ignore") + way_back(with_policy("Fail"))


def _with_fixed_rke2(speaker: Speaker, names: Mapping[str, str]) -> Fix:
    releases = "This is a bug of RKE2, which 1.27.15, 1.28.11, 1.29.6 and 1.30.2 mend: take one of those, or later."
    return _open_webhook(speaker, names) + by_hand(releases)


def _relax_policy(speaker: Speaker, names: Mapping[str, str]) -> Fix:
    binding = Ref("ValidatingAdmissionPolicyBinding", name=names["binding"])
    warn, deny = ({"spec": {"validationActions": [action]}} for action in ("Warn", "Deny"))
    relax = risk("While it only warns, the policy refuses nothing that this binding covers.")
    relax += patch(speaker.cli, binding, warn, deny)
    lasting = by_hand(f"Meet the policy, or exempt the request under matchResources in the binding {binding.name}.")
    if speaker.workload and is_platform_namespace(speaker.workload.namespace):
        return relax + retry(speaker.cli, _refused(speaker)) + lasting
    return lasting + as_choice("To have it only warn until then:", relax)


def _meet_level(speaker: Speaker, names: Mapping[str, str]) -> Fix:
    if refused := _refused(speaker):
        return meet_pod_security(speaker.cli, refused[0].namespace, names["level"], refused)
    return by_hand(
        f"Give the pod that it makes the securityContext that the line asks for, or lower the label {ENFORCE} of that "
        "pod's namespace."
    )


def _then_retry(template: FixTemplate) -> FixTemplate:
    return lambda speaker, names: template(speaker, names) + retry(speaker.cli, _refused(speaker))


ROWS = (
    Program.API_CLIENT.prints(
        "webhook_denies",
        "kubernetes: apiserver/pkg/admission/plugin/webhook/errors",
        r"admission webhook \W{0,3}(?P<webhook>[\w.-]+)\W{0,3} denied the request",
        "The admission webhook {webhook} denies a request that it needs to make.",
        do(
            "Exempt the request in the policy or the rules of {webhook}, or upgrade what serves it. To find it:",
            _FIND_WEBHOOK,
        ),
    ),
    Program.API_CLIENT.prints(
        "webhook_untrusted",
        "kubernetes: apiserver/pkg/admission/plugin/webhook",
        (r"failed calling webhook \W{0,3}(?P<webhook>[\w.-]+)", "x509:"),
        "The API server does not accept the certificate of the admission webhook {webhook}.",
        do("Issue the webhook's certificate again, for its Service's name, and put its CA in the webhook's caBundle."),
    ),
    (Program.K3S | Program.KUBELET).prints(
        "webhook_before_network",
        "rancher/rke2: issue 5693",
        (r"Failed to apply network policy", r"failed calling webhook \W{0,3}(?P<webhook>[\w.-]+)"),
        "RKE2 needs the admission webhook {webhook} before it starts kube-proxy, without which it cannot reach it.",
        _with_fixed_rke2,
    ),
    Program.API_CLIENT.prints(
        "webhook_down",
        "kubernetes: apiserver/pkg/admission/plugin/webhook",
        r"failed calling (?:admission )?webhook \W{0,3}(?P<webhook>[\w.-]+)",
        "The admission webhook {webhook} does not answer, so the request is refused.",
        when(
            lambda speaker: bool(speaker.unit) or speaker.part in PROGRAMS,
            _open_webhook,
            _then_retry(
                do(
                    "Get the pods behind {webhook} ready. If they are, open the way from the API server to them. If it "
                    "keeps them out itself, or was uninstalled, set its failurePolicy to Ignore. To find it:",
                    _FIND_WEBHOOK,
                )
            ),
        ),
    ),
    Program.API_CLIENT.prints(
        "policy_denies",
        "kubernetes: apiserver/pkg/admission/plugin/policy",
        r"ValidatingAdmissionPolicy '(?P<policy>[\w.-]+)' with binding '(?P<binding>[\w.-]+)' denied",
        "The ValidatingAdmissionPolicy {policy} denies the request.",
        _relax_policy,
    ),
    Program.API_CLIENT.prints(
        "pod_security",
        "kubernetes: pod-security-admission",
        r"violates PodSecurity \W{0,3}(?P<level>\w+)",
        "The namespace enforces the Pod Security level {level}, which the pod does not meet.",
        _meet_level,
    ),
    Program.API_CLIENT.prints(
        "no_scc",
        "openshift/apiserver-library-go: sccadmission",
        r"unable to validate against any security context constraint",
        "No security context constraint that its service account may use admits the pod.",
        do(
            "Grant the service account a constraint that fits (oc adm policy add-scc-to-user), or restore a "
            "changed one."
        ),
    ),
    Program.API_CLIENT.prints(
        "no_psp",
        "kubernetes: plugin/pkg/admission/security/podsecuritypolicy",
        r"unable to validate against any pod security policy|PodSecurityPolicy: unable to admit pod"
        r"|no providers available to validate pod request",
        "No PodSecurityPolicy that its service account may use admits the pod.",
        do("Bind the service account to a policy that allows what the line names."),
    ),
    Program.API_CLIENT.prints(
        "quota_unstated",
        "kubernetes: pkg/quota/v1/evaluator/core",
        r"failed quota: (?P<quota>[\w.-]*\w): must specify (?P<resource>[\w.,]*\w)",
        "The quota {quota} admits no pod that does not state {resource}.",
        _then_retry(
            do(
                "State that in each container of the pod's template, give {namespace} a LimitRange with defaults, or "
                "take it out of spec.hard in the quota {quota}. A higher quota does not help."
            )
        ),
    ),
    Program.API_CLIENT.prints(
        "quota",
        "kubernetes: apiserver/pkg/admission/plugin/resourcequota",
        r"(?:exceeded|failed) quota: (?P<quota>[\w.-]*\w)",
        "The quota {quota} admits no such pod.",
        _then_retry(do("Raise what the line names in spec.hard of the quota {quota}, or have the pod ask for less.")),
    ),
    Program.API_CLIENT.prints(
        "anonymous",
        "kubernetes: apiserver/pkg/endpoints/handlers/responsewriters",
        r"User \W{0,3}system:anonymous\W{0,3} cannot",
        "It reaches the API server without credentials that the server accepts.",
        do("Check its kubeconfig and client certificate. For a kubelet, approve its pending request.", "{cli} get csr"),
        follows=(Part.CERTIFICATES,),
    ),
    Program.API_CLIENT.prints(
        "forbidden",
        "kubernetes: apiserver/pkg/endpoints/handlers/responsewriters",
        r"User \W{0,3}(?P<user>system:serviceaccount:[\w:.-]+)\W{0,3} cannot (?P<verb>\w+) resource "
        r"\W{0,3}(?P<resource>[\w/]+)",
        "{user} may not {verb} {resource}.",
        do(
            "Apply the RBAC rules that come with this version of it, or add {verb} on {resource} to its role. "
            "If this lists none of its own rights, the binding to its role is gone:",
            "{cli} auth can-i --list --as {user}",
        ),
    ),
)
