"""What Events and statuses say of a volume."""

from __future__ import annotations

from ...api import Part
from .signature import Program, do

ROWS = (
    Program.POD_START.prints(
        "host_path",
        "kubernetes: pkg/volume/hostpath",
        r"hostPath type check failed: (?P<path>/[\w./-]+) is not",
        "The node lacks {path}, which the pod mounts.",
        do("Point the volume at where {path} is now, or restore it. An empty one in its place would hide lost data."),
    ),
    (Program.POD_START | Program.CONTROLLERS).prints(
        "csi_driver_missing",
        "kubernetes: pkg/volume/csi",
        r"driver name (?P<driver>[\w.-]+) not found in the list of registered"
        r"|does not contain driver (?P<other>[\w.-]+)",
        "The CSI driver {driver}{other} is not registered on the node.",
        do("Install the driver, or get its node pod running there. Volumes of a removed in-tree plugin need it too."),
        follows=(Part.CSI_DRIVER,),
    ),
    Program.CONTROLLERS.prints(
        "csi_provisioner_missing",
        "kubernetes: pkg/controller/volume/persistentvolume",
        r"(?i)waiting for a volume to be created,? either by (?:the )?external provisioner \W{1,3}(?P<driver>[\w./-]+)",
        "Nothing answers for the provisioner {driver}.",
        do("Install the CSI driver {driver}, or get its controller running, with the cloud permissions that it needs."),
        follows=(Part.CSI_DRIVER,),
        symptom=True,
    ),
    Program.CONTROLLERS.prints(
        "csi_attacher_silent",
        "kubernetes: pkg/volume/csi",
        r"timed out waiting for external-attacher of (?P<driver>[\w.-]+) CSI driver",
        "The CSI driver {driver} does not attach the volume.",
        do("Install the driver {driver}, or get its controller running. The log of its csi-attacher says more."),
        follows=(Part.CSI_DRIVER,),
    ),
    (Program.POD_START | Program.CONTROLLERS).prints(
        "volume_plugin_removed",
        "kubernetes: pkg/volume",
        r"no volume plugin matched|failed to get Plugin from volumeSpec",
        "This release has no plugin for the volume's type.",
        do(
            "Install the storage's CSI driver, and make the PersistentVolume again as one of its volumes.",
            warning="Set the volume's reclaim policy to Retain before you delete it or its claim, or its data is lost.",
        ),
    ),
    Program.CONTROLLERS.prints(
        "multi_attach",
        "kubernetes: pkg/controller/volume/attachdetach",
        r"Multi-Attach error for volume",
        "Its volume is still attached to another node.",
        do(
            "Stop the old pod that uses it. If its node is off for good, give that Node the taint "
            "node.kubernetes.io/out-of-service:NoExecute, or delete it. This shows which node holds the volume:",
            "{cli} get volumeattachments",
            warning="Make sure that the old node is powered off: two writers destroy a file system.",
        ),
    ),
    Program.POD_START.prints(
        "mount_helper",
        "util-linux: mount",
        r"you might need a /sbin/mount\.<type> helper|unknown filesystem type",
        "The node lacks the client for the volume's file system.",
        do("Install it on the node, such as nfs-common or nfs-utils, and add it to the nodes' image."),
    ),
    Program.CONTROLLERS.prints(
        "claim_being_deleted",
        "kubernetes: pkg/scheduler/framework/plugins/volumebinding",
        r"persistentvolumeclaim \W{1,3}(?P<claim>[\w.-]+)\W{1,3} is being deleted",
        "Its claim {claim} was deleted, and lives on only while an old pod uses it.",
        do("Set its volume's reclaim policy to Retain first. Then stop the old pod, and make the claim again for it."),
    ),
    Program.CONTROLLERS.prints(
        "volume_zone",
        "kubernetes: pkg/scheduler/framework/plugins/volumebinding",
        r"had volume node affinity conflict|didn't match PersistentVolume's node affinity",
        "Its volume is in a zone, or on a node, where no node can take the pod.",
        do(
            "Uncordon or add a node where the volume is, with the labels that the PersistentVolume's "
            "nodeAffinity names."
        ),
    ),
)
