"""What etcd and the API server say, and what an admission step says through them."""

from __future__ import annotations

from ...api import Part
from .signature import Program, change_setting, do, reads_stored_config, when

_REPLACE_MEMBER = (
    "If the other members have a quorum, remove this one with etcdctl, move its data folder away and add it again. "
    "If not, restore a snapshot."
)
_COPY_FIRST = "Copy the data folder first."

ROWS = (
    Program.ETCD.prints(
        "etcd_learners",
        "etcd: server/etcdserver/api/membership",
        r"too many learner members in cluster",
        "etcd 3.6 takes members for learners that an etcd before 3.5.20 promoted.",
        do("Put this member back on 3.5, bring every member to the newest 3.5 (3.5.20 at least), and then go to 3.6."),
    ),
    Program.ETCD.prints(
        "etcd_v2_data",
        "etcd: server/storage",
        r"detected disallowed custom content in v2store|illegal v2store content",
        "etcd 3.6 refuses to start while the old v2 store holds data.",
        do("Put this member back on 3.5. Migrate or delete the v2 keys, check with etcdutl check v2store, and retry."),
    ),
    Program.ETCD.prints(
        "etcd_downgrade",
        "etcd: server/etcdserver/api/membership",
        r"cluster cannot be downgraded|invalid downgrade; server version is lower",
        "This etcd is older than the version that its data has moved to.",
        do("Run the newer etcd again. To go back, restore the snapshot from before the upgrade."),
    ),
    Program.ANY.prints(
        "etcd_no_space",
        "etcd: api/v3rpc/rpctypes",
        r"database space exceeded|alarm:NOSPACE",
        "etcd's database has reached its quota, so it refuses writes.",
        do("Run etcdctl compact, then etcdctl defrag on one member at a time, then etcdctl alarm disarm."),
    ),
    Program.ETCD.prints(
        "etcd_corrupt",
        "etcd: server/storage and bbolt",
        r"wal: (?:crc mismatch|max entry size)|walpb: crc mismatch|failed to find database snapshot file"
        r"|failed to recover v3 backend|freepages: failed to get all|tocommit\(\d+\) is out of range"
        r"|found data inconsist",
        "This etcd member's data is damaged or incomplete.",
        do(_REPLACE_MEMBER, warning=_COPY_FIRST),
    ),
    Program.ETCD.prints(
        "etcd_membership",
        "etcd: server/etcdserver",
        r"has already been bootstrapped|has been permanently removed from the cluster|member count is unequal"
        r"|cluster ID mismatch",
        "This etcd member's data does not agree with the cluster's list of members.",
        do(f"Check that --data-dir is the folder that it used before. {_REPLACE_MEMBER}", warning=_COPY_FIRST),
    ),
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
    Program.API_CLIENT.prints(
        "decryption",
        "kubernetes: apiserver/pkg/storage/value",
        r"no matching (?:prefix found|key was found)|unable to transform key",
        "The API server lacks the key with which objects in etcd are encrypted.",
        change_setting("Restore --encryption-provider-config, with every earlier key in its file,"),
    ),
    Program.ANY.prints(
        "common_name",
        "Go: crypto/x509",
        r"certificate relies on legacy Common Name field",
        "A server's certificate has no subject alternative name, which newer releases require.",
        do("Issue the certificate of the server that the line names again, with its name as a SAN."),
    ),
    Program.ANY.prints(
        "certificate_outdated",
        "Go: crypto/x509",
        r"insecure algorithm (?:SHA1|ECDSA-SHA1|MD5)|x509: negative serial number",
        "A certificate is signed with SHA-1 or has a negative serial number, which newer releases refuse.",
        do("Issue the certificate of the server that the line names again, with SHA-256 and a current tool."),
    ),
    Program.ANY.prints(
        "name_not_in_certificate",
        "Go: crypto/x509",
        r"certificate is valid for .{1,600}?, not (?P<name>[\w.:-]*\w)|cannot validate certificate for (?P<ip>[\w.:]+)",
        "The server's certificate is not valid for {name}{ip}.",
        when(
            reads_stored_config,
            do(
                "If that is the API server, add {name}{ip} to apiServer.certSANs in kube-system/kubeadm-config and "
                "issue its certificate again. If it is a kubelet, set serverTLSBootstrap: true and approve its request."
            ),
            do("Issue that server's certificate again with {name}{ip} as a SAN, or reach it by a name that it has."),
        ),
    ),
)
