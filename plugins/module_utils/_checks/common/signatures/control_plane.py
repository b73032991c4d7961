"""What etcd and the API server say."""

from __future__ import annotations

from ..hosts.repairs import free_etcd_space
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
        r"membership: too many learner members in cluster",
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
        lambda speaker, _names: free_etcd_space(speaker.installer),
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
        "etcd_two_clusters",
        "etcd: server/etcdserver/api/rafthttp",
        r"cluster ID mismatch",
        "Two etcd members belong to different clusters. Both print this, so it does not show which is wrong.",
        do(
            "Compare ClusterID in etcdctl endpoint status -w fields on every member. The wrong one has another than "
            "most, and has usually started on an empty or an old --data-dir. Give it its own folder back, or else "
            "remove that member alone and add it again.",
            warning=_COPY_FIRST,
        ),
    ),
    Program.ETCD.prints(
        "etcd_membership",
        "etcd: server/etcdserver",
        r"has already been bootstrapped|has been permanently removed from the cluster|member count is unequal",
        "This etcd member's data does not agree with the cluster's list of members.",
        do(f"Check that --data-dir is the folder that it used before. {_REPLACE_MEMBER}", warning=_COPY_FIRST),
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
