"""Flags, gates and configuration that a new release refuses."""

from __future__ import annotations

from .signature import Program, change_setting, do

_REMOVE_GATE = change_setting("Remove the feature gate {gate}", in_file=True, removes=("--feature-gates", "{gate}"))

ROWS = (
    Program.KUBELET.prints(
        "unknown_gate_flag",
        "kubernetes: cmd/kubelet/app",
        r"flags-based config: unrecognized feature gate: (?P<gate>\w+)",
        "This release does not know the feature gate {gate}.",
        change_setting("Remove {gate} from --feature-gates"),
    ),
    Program.API_CLIENT.prints(
        "unknown_gate",
        "kubernetes: component-base/featuregate",
        r"unrecognized feature gate: (?P<gate>\w+)",
        "This release does not know the feature gate {gate}.",
        _REMOVE_GATE,
    ),
    Program.KUBELET.prints(
        "locked_gate_flag",
        "kubernetes: cmd/kubelet/app",
        r"flags-based config: cannot set feature gate (?P<gate>\w+) to \w+, feature is locked",
        "In this release the feature gate {gate} can no longer be changed.",
        change_setting("Remove {gate} from --feature-gates"),
    ),
    Program.API_CLIENT.prints(
        "locked_gate",
        "kubernetes: component-base/featuregate",
        r"cannot set feature gate (?P<gate>\w+) to \w+, feature is locked",
        "In this release the feature gate {gate} can no longer be changed.",
        _REMOVE_GATE,
    ),
    Program.KUBELET.prints(
        "dockershim_flag",
        "kubernetes: cmd/kubelet/app",
        r"unknown flag: (?P<flag>--(?:network-plugin|cni-\w+-dir|docker-endpoint|image-pull-progress-deadline))",
        "The flag {flag} went with dockershim in 1.24.",
        change_setting("Make sure that --container-runtime-endpoint names a CRI runtime, and remove {flag}"),
    ),
    Program.ANY.prints(
        "unknown_flag",
        "spf13/pflag, and Go's flag package",
        r"(?:unknown flag|flag provided but not defined): (?P<flag>--?[\w.-]+)",
        "This release does not know the flag {flag}.",
        change_setting("Remove the flag {flag}, or correct it if it is misspelt,"),
    ),
    Program.API_CLIENT.prints(
        "cloud_provider_removed",
        "kubernetes: cloud-provider/plugins.go",
        r"unknown cloud provider \W{0,3}(?P<name>\w+)|cloud provider \W{0,3}\w+\W{0,3} was specified, but built-in"
        r"|built-in cloud providers are disabled",
        "This release has no built-in cloud provider of that name.",
        change_setting("Install the cloud's own controller manager, and set --cloud-provider=external"),
    ),
    Program.API_SERVER.prints(
        "unknown_admission_plugin",
        "kubernetes: apiserver/pkg/server/options/admission.go",
        r"admission-plugins plugin \W{0,3}(?P<plugin>\w+)\W{0,3} is unknown"
        r"|[Uu]nknown admission plugin: (?P<other>\w+)",
        "This release has no admission plugin {plugin}{other}.",
        change_setting("Remove {plugin}{other} from --enable-admission-plugins or --disable-admission-plugins"),
    ),
    Program.API_SERVER.prints(
        "unknown_runtime_config",
        "kubernetes: apiserver/pkg/server/resourceconfig",
        r"group version (?P<api>[\w./-]+) that has not been registered|unknown api groups (?P<group>[\w.,-]+)",
        "The API server is told to serve {api}{group}, which this release does not have.",
        change_setting("Remove {api}{group} from --runtime-config"),
    ),
    Program.API_SERVER.prints(
        "service_account_flags",
        "kubernetes: pkg/controlplane/apiserver/options",
        r"service-account-issuer (?:is a required flag|are required flags)",
        "Since 1.20 the API server needs an issuer and a signing key for service accounts.",
        change_setting("Add --service-account-issuer and --service-account-signing-key-file"),
    ),
    Program.API_SERVER.prints(
        "oidc_conflict",
        "kubernetes: pkg/kubeapiserver/options/authentication.go",
        r"authentication-config file and oidc-\* flags are mutually exclusive",
        "The API server has both --authentication-config and --oidc-* flags.",
        change_setting("Move the issuer into the authentication configuration, and remove the --oidc-* flags"),
    ),
    Program.API_SERVER.prints(
        "kms_v1",
        "kubernetes: apiserver/pkg/server/options/encryptionconfig",
        r"KMSv1 is deprecated.{0,120}--feature-gates=KMSv1=true",
        "The encryption configuration has a KMS v1 provider, which is off by default since 1.29.",
        change_setting("Until the Secrets are encrypted anew with KMS v2, add KMSv1=true to --feature-gates"),
    ),
    Program.API_SERVER.prints(
        "audit_policy_version",
        "kubernetes: apiserver/pkg/audit/policy",
        r"unknown group version field (?P<api>audit\.k8s\.io/\w+)",
        "This release does not read an audit policy of version {api}.",
        do("Set apiVersion to audit.k8s.io/v1 in the file that --audit-policy-file names, on each control-plane node."),
    ),
    Program.API_CLIENT.prints(
        "emulated_version",
        "kubernetes: issue 125938",
        r"emulation version [\d.]+ is not between",
        "This release cannot emulate the version that it is told to.",
        change_setting("Raise or remove --emulated-version"),
    ),
    Program.API_CLIENT.prints(
        "config_version_removed",
        "kubernetes: apimachinery/pkg/runtime",
        r"no kind \W{0,3}(?P<kind>\w+(?:Configuration|Config|Policy))\W{0,3} is registered for version "
        r"\W{0,3}(?P<api>[\w./-]+)",
        "This release does not read a {kind} of version {api}.",
        do("Convert the {kind} file to a version that this release reads, on each node that has it."),
    ),
    Program.KUBELET.prints(
        "node_label_refused",
        "kubernetes: cmd/kubelet/app/options",
        r"unknown 'kubernetes.io' or 'k8s.io' labels specified with --node-labels: \[(?P<labels>[^]]+)",
        "A kubelet may not give its own node the label {labels}.",
        change_setting("Set the label with kubectl label node instead, and remove {labels} from --node-labels"),
    ),
    Program.ANY.prints(
        "invalid_flag_value",
        "spf13/pflag",
        r"invalid argument .{1,300} for \W{0,3}(?:-\w, )?(?P<flag>--[\w-]+)\W{0,3} flag",
        "This release refuses the value of {flag}.",
        change_setting("Correct or remove {flag}"),
    ),
    Program.KUBELET.prints(
        "kubelet_config_invalid",
        "kubernetes: pkg/kubelet/apis/config/validation",
        r"failed to validate kubelet configuration|invalid kubelet configuration",
        "This release refuses a value in the kubelet's configuration.",
        change_setting("Correct the field that the line names", in_file=True),
    ),
)
