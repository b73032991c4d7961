"""What admission and authorization say when they refuse a request."""

from __future__ import annotations

from ...api import Part
from .signature import Program, do

ROWS = (
    Program.API_CLIENT.prints(
        "webhook_denies",
        "kubernetes: apiserver/pkg/admission/plugin/webhook/errors",
        r"admission webhook \W{0,3}(?P<webhook>[\w.-]+)\W{0,3} denied the request",
        "The admission webhook {webhook} denies a request that it needs to make.",
        do(
            "Exempt the request in the policy or the rules of {webhook}, or upgrade what serves it. To find it:",
            "{cli} get validatingwebhookconfigurations,mutatingwebhookconfigurations "
            "-o 'custom-columns=KIND:.kind,NAME:.metadata.name,WEBHOOKS:.webhooks[*].name' | grep -F {webhook}",
        ),
    ),
    Program.API_CLIENT.prints(
        "webhook_untrusted",
        "kubernetes: apiserver/pkg/admission/plugin/webhook",
        (r"failed calling webhook \W{0,3}(?P<webhook>[\w.-]+)", "x509:"),
        "The API server does not accept the certificate of the admission webhook {webhook}.",
        do("Issue the webhook's certificate again, for its Service's name, and put its CA in the webhook's caBundle."),
    ),
    Program.API_CLIENT.prints(
        "webhook_down",
        "kubernetes: apiserver/pkg/admission/plugin/webhook",
        r"failed calling (?:admission )?webhook \W{0,3}(?P<webhook>[\w.-]+)",
        "The admission webhook {webhook} does not answer, so the request is refused.",
        do(
            "Get the pods behind {webhook} ready. If it blocks them itself, or was uninstalled, set its "
            "failurePolicy to Ignore or delete its configuration."
        ),
    ),
    Program.API_CLIENT.prints(
        "policy_denies",
        "kubernetes: apiserver/pkg/admission/plugin/policy",
        r"ValidatingAdmissionPolicy '(?P<policy>[\w.-]+)' with binding '(?P<binding>[\w.-]+)' denied",
        "The ValidatingAdmissionPolicy {policy} denies the request.",
        do(
            "Meet the policy, or exempt the request in the binding {binding}. Until then, have it only warn:",
            "{cli} patch validatingadmissionpolicybinding {binding} --type=merge "
            """-p '{{"spec":{{"validationActions":["Warn"]}}}}'""",
            warning="The policy then refuses nothing that this binding covers.",
        ),
    ),
    Program.API_CLIENT.prints(
        "pod_security",
        "kubernetes: pod-security-admission",
        r"violates PodSecurity \W{0,3}(?P<level>\w+)",
        "The namespace enforces the Pod Security level {level}, which the pod does not meet.",
        do(
            "Give the pod the securityContext that the line asks for. If it needs the privileges:",
            "{cli} label --overwrite namespace {namespace} pod-security.kubernetes.io/enforce=privileged",
            warning="Any pod of that namespace may then be privileged.",
        ),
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
        "quota",
        "kubernetes: apiserver/pkg/admission/plugin/resourcequota",
        r"(?:exceeded|failed) quota: (?P<quota>[\w.-]*\w)",
        "The quota {quota} admits no such pod.",
        do("Raise the quota, or fit the pod's requests to it.", "{cli} describe quota -n {namespace} {quota}"),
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
