"""What a pod's status and Events say of its image, its start and its place."""

from __future__ import annotations

from .bootstrap import NEEDS_WAY_OUT, NO_ROUTE, PULL, START_AGAIN
from .signature import Program, do, installing, when

_PULLER = Program.POD_START | Program.MACHINE_CONFIG
_ANY_PULLER = _PULLER | Program.BOOTSTRAP
_REGISTRY = "containerd, cri-o and docker, as the kubelet reports them"
_REFUSED = (
    r"(?i)unauthorized|authentication required|access denied|no basic auth cred|403 Forbidden|denied: |invalid user"
)
# A deadline counts only in a request to the registry: a large image runs into one too.
_UNREACHED = rf"{NO_ROUTE}|connection re(?:fused|set)|/v2/\W{{1,4}} context deadline exceeded"

ROWS = (
    Program.POD_START.prints(
        "sandbox_image",
        "containerd: internal/cri/server/podsandbox",
        r"failed to get sandbox image \W{1,3}(?P<image>[\w./:@-]+)",
        "The node lacks the sandbox image {image} and cannot pull it, so it starts no pod.",
        do(
            "Make the registry offer {image} to the node. Or save it to an archive on a node that has it, and give "
            "that to ctr --namespace k8s.io images import on this one. The pods start once this lists it:",
            on_node=["ctr --namespace k8s.io images list --quiet | grep -F {image}"],
        ),
    ),
    _PULLER.prints(
        "pull_schema1",
        "containerd: client/pull.go",
        r"[Ss]chema ?1 .{0,80}(?:deprecated|disabled|no longer supported)|manifest\.v1\+prettyjws.{0,9}is no longer",
        "The image has a schema 1 manifest, which containerd 2 does not pull.",
        do("Use a newer build of the image, or push it again with a current tool."),
    ),
    _PULLER.prints(
        "pull_short_name",
        "containers/image: pkg/shortnames",
        r"short[- ]name .{0,200}(?:did not resolve|ambiguous list)",
        "The runtime does not guess the registry of a short image name.",
        do("Write the image with its registry, as in docker.io/library/NAME."),
    ),
    _PULLER.prints(
        "pull_rate_limit",
        _REGISTRY,
        (PULL, r"toomanyrequests|429 Too Many Requests"),
        "The registry limits the rate of pulls.",
        do("Add a pull secret for the registry, or pull through a mirror."),
    ),
    _ANY_PULLER.prints(
        "pull_tls",
        _REGISTRY,
        (PULL, r"x509: |server gave HTTP response to HTTPS client"),
        "The node's runtime does not accept the registry's TLS.",
        when(
            installing,
            do(f"Put its CA in install-config.yaml's additionalTrustBundle, and its name in its SANs. {START_AGAIN}"),
            do("Renew the registry's certificate, or give the runtime its CA (certs.d, or the system's trust store)."),
        ),
    ),
    _PULLER.prints(
        "pull_frozen_registry",
        "kubernetes/k8s.io: the freeze of k8s.gcr.io",
        (r"k8s\.gcr\.io/", "not found|manifest unknown"),
        "k8s.gcr.io has had no new image since April 2023.",
        do("Use registry.k8s.io in its place; with kubeadm, in imageRepository of kube-system/kubeadm-config."),
    ),
    Program.ANY.prints(
        "pull_platform",
        _REGISTRY,
        r"no match for platform in manifest|no matching manifest for|no image found in (?:manifest list|image index)"
        r"|exec format error",
        "The image is not built for the node's architecture.",
        do("Use an image for that architecture, or mirror all of the image's architectures."),
    ),
    _ANY_PULLER.prints(
        "pull_name",
        _REGISTRY,
        (PULL, r"manifest unknown|name unknown|: not found|(?:manifest for|artifact|repository) \S+ not found"),
        "The registry has no image of that name and tag.",
        when(
            installing,
            do("Mirror the very release of this installer, and check imageDigestSources or imageContentSources."),
            do("Correct the image's name or tag, or push or mirror the image."),
        ),
    ),
    _ANY_PULLER.prints(
        "pull_login",
        _REGISTRY,
        (PULL, _REFUSED),
        "The registry refuses the node's login, or the repository does not exist.",
        when(
            installing,
            do(f"Put a current pull secret, with any mirror's login, in install-config.yaml. {START_AGAIN}"),
            do("Check the repository's name. Then renew the pull secret, or the node's own login to the registry."),
        ),
    ),
    # With a mirror, its error counts before that of the source, which a disconnected site never reaches.
    _ANY_PULLER.prints(
        "pull_dns",
        _REGISTRY,
        (PULL, r"(?:lookup (?=[\w.-]+(?: on \S+)?: )|[Cc]ould not resolve host: )(?P<host>[\w.-]+)"),
        "The node cannot resolve the registry {host}.",
        when(
            installing,
            do(f"Give the host a DNS server that can. {NEEDS_WAY_OUT}"),
            do("Correct the registry's name, or the node's nameservers or proxy.", on_node=["getent hosts {host}"]),
        ),
    ),
    _ANY_PULLER.prints(
        "pull_unreachable",
        _REGISTRY,
        (PULL, _UNREACHED),
        "The node cannot reach the registry.",
        when(
            installing,
            do(f"Open the way to it: gateway, NAT and firewall. {NEEDS_WAY_OUT}"),
            do("Open the way from the node to the registry, or give the runtime its proxy or mirror again."),
        ),
    ),
    Program.POD_START.prints(
        "run_as_non_root",
        "kubernetes: pkg/kubelet/kuberuntime",
        r"container has runAsNonRoot and image (?:will run as root|has non-numeric user)",
        "The pod has runAsNonRoot, and its image names no numeric user other than root.",
        do("Set a numeric runAsUser in its securityContext. On OpenShift, see which SCC the pod was given, and why."),
    ),
    (Program.POD_START | Program.CONTAINER).prints(
        "reference_missing",
        "kubernetes: pkg/kubelet",
        r"\b(?P<kind>secret|configmap|serviceaccount) \W{1,3}(?P<name>[\w.-]+)\W{1,3} not found",
        "The {kind} {name} does not exist.",
        do("Create the {kind} {name} in {namespace}, or fix the job or the operator that should."),
    ),
    Program.POD_START.prints(
        "key_missing",
        "kubernetes: pkg/kubelet/kubelet_pods.go",
        r"couldn't find key (?P<key>[\w.-]+) in (?P<kind>Secret|ConfigMap) (?P<name>[\w./-]+)",
        "The {kind} {name} has no key {key}.",
        do("Add {key} to it, or correct the pod's reference."),
    ),
    (Program.POD_START | Program.CONTAINER).prints(
        "command_missing",
        "opencontainers/runc",
        r"exec: \W{1,3}(?P<command>[\w./-]+)\W{1,3}: (?:executable file not found|stat )",
        "The image has no {command}.",
        do("Use the manifest that belongs to this version of the image, or correct the container's command."),
    ),
    Program.CONTROLLERS.prints(
        "cloud_taint",
        "kubernetes: cloud-provider/api",
        r"taint \{node\.cloudprovider\.kubernetes\.io/uninitialized",
        "No cloud controller manager has initialised the nodes.",
        do(
            "Install the cloud's controller manager, or get it running. It then removes the taint. If you remove that "
            "by hand, the node is left without its addresses and its providerID."
        ),
    ),
    Program.ANY.prints(
        "out_of_memory",
        "kubernetes: pkg/kubelet; systemd",
        r"\bOOMKilled\b|killed by the OOM killer|result 'oom-kill'",
        "It was killed for using more memory than it may.",
        do("Raise its memory limit: a new version often needs more. If it has none, the node is short of memory."),
    ),
    Program.POD.prints(
        "old_jvm",
        "openjdk: cgroup v2 support",
        r"CgroupV2Subsystem\.getInstance|CgroupInfo\.getMountPoint",
        "Its Java runtime cannot read this node's cgroup v2.",
        do("Use an image with a newer Java runtime."),
    ),
)
