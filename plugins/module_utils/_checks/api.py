"""All that a check is written with: its declaration, its evidence, and what it yields. See docs/writing-a-check.md."""

from __future__ import annotations

from .._evidence import probes
from .._evidence.cluster import Cluster
from .._evidence.host import ABSENT, BECOME, DIRECTORY, EMPTY, FILE, OTHER, Host, Inventory, require_small
from .._evidence.host_identity import GROUPS, stays_behind
from .._evidence.installers.profile import Installer, static_pods_ready, stays_active
from .._evidence.kinds import (
    API_SERVICES,
    CLAIMS,
    CLUSTER_OPERATORS,
    CLUSTER_VERSIONS,
    CONFIG_MAPS,
    CRON_JOBS,
    DAEMON_SETS,
    DEPLOYMENT_CONFIGS,
    DEPLOYMENTS,
    ENDPOINT_SLICES,
    ENDPOINTS,
    INFRASTRUCTURES,
    KUBERNETES_VERSION,
    LEASES,
    MACHINE_CONFIG_POOLS,
    NAMESPACES,
    NODES,
    POD_LOGS,
    PODS,
    SCCS,
    SECRETS,
    SERVICES,
    STATEFUL_SETS,
    SYSTEM_PODS,
)
from .._evidence.needs import Access, Document, Kind, Need, trimmed
from .._evidence.nodes import (
    is_control_plane,
    is_cordoned,
    is_leaving,
    is_platform_namespace,
    is_virtual,
    is_windows,
    kubelet_version,
)
from .._evidence.pods import Container, Pod, parse_pod
from .._evidence.script import shell_file
from .._evidence.source import BOOTSTRAP_BUNDLE
from .._formats.objects import (
    Json,
    annotations_of,
    condition,
    condition_is,
    dig,
    entries,
    format_time,
    labels_of,
    name_of,
    namespace_of,
    number_in,
    parse_time,
    ref_of,
    text_map,
)
from .._model.changes import Change
from .._model.codes import Area, Code, Effect, Every
from .._model.editing import (
    back_up,
    edit_config_map,
    edit_file,
    edit_manifest,
    eventually,
    literal,
    put_back,
    replacement,
)
from .._model.errors import BadInput, NotApplicable, NotCarried, NotEnabled, NotPermitted, Unreadable
from .._model.findings import FOREVER, QUOTED, Advice, Await, Events, Examined, Finding, Gap, Note, Observe, Withdraw
from .._model.fixes import Fix, Place, as_choice, by_hand, risk, shell, verify, way_back
from .._model.plan import (
    BASELINE,
    CONTROL_PLANE,
    CURRENT,
    ETCD,
    GIVEN,
    KUBERNETES,
    MASTER,
    MOVED,
    NEXT_MINOR,
    NODE,
    OPENSHIFT3,
    OPENSHIFT4,
    ORIGINS,
    PHASES,
    PLATFORM_NAMES,
    POST,
    PRE,
    Moment,
    Run,
)
from .._model.refs import PROGRAMS, WHOLE_CLUSTER, Part, Ref
from .._model.results import finding_id
from .._model.statuses import ERROR, FAIL, WARN, Status
from .._model.text import (
    admin_command,
    bounded,
    command,
    counted,
    duration,
    excerpt,
    excerpt_ends,
    listed,
    meant,
    sentence,
    suggestion,
)
from .._model.versions import LAST_OPENSHIFT3, Version, kubernetes_series, parse_version
from .declaration import Check, ClusterCheck, ClusterObserver, Observed, Option, cluster_check, host_check
