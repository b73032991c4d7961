"""The Kubernetes minors that the makers of common add-ons support or test, by the add-on's release.

Each row is RELEASE=OLDEST-NEWEST. A row with a patch holds from that patch on. Where the makers widened a release's
range in later patches without saying in which, the row has the widest.
"""

from __future__ import annotations

import re
from dataclasses import dataclass

from .._model.versions import Version, parse_version

_ROW = re.compile(r"(\S+?)\s*=\s*(?:1\.)?(\d{1,3})\s*-\s*(?:1\.)?(\d{1,3})", re.ASCII)


@dataclass(frozen=True)
class Row:
    release: Version
    minors: range


@dataclass(frozen=True)
class Break:
    """Releases before `fixed_in` stop working at this minor of Kubernetes."""

    minor: int
    fixed_in: Version
    why: str
    # Where it holds only for one way to install the add-on, the namespace that tells that way.
    namespace: str = ""


@dataclass(frozen=True)
class Addon:
    # How the name of its image ends, in whole parts: hardened-cluster-autoscaler is another program.
    images: tuple[str, ...]
    source: str
    rows: tuple[Row, ...]
    known_break: Break | None = None
    retired: bool = False
    # How its workload's name begins, where that of the image says too little.
    workload: str = ""
    # Whether its makers support an upgrade only to its next minor.
    skips_no_minor: bool = False

    @property
    def known_through(self) -> int:
        """The newest minor of Kubernetes that any row names."""
        return max(row.minors[-1] for row in self.rows)

    def break_of(self, version: Version, namespace: str, minor: int) -> Break | None:
        known = self.known_break
        applies = known and known.minor <= minor and known.fixed_in.is_after(version)
        return known if known and applies and known.namespace in ("", namespace) else None

    def row_after(self, version: Version) -> Row | None:
        later = (row for row in self.rows if row.release.is_after(version))
        return min(later, key=lambda row: row.release.release, default=None)

    def is_run_by(self, workload: str, repository: str) -> bool:
        """A mirror may put the image in any folder, or join its folder and its name with a hyphen."""
        endings = tuple(f"/{name}" for image in self.images for name in (image, image.replace("/", "-")))
        return repository.endswith(endings) and workload.startswith(self.workload)

    def row_of(self, version: Version) -> Row | None:
        """An image that names no patch is taken for the newest."""
        rows = (row for row in self.rows if row.release.series == version.series and not row.release.is_after(version))
        return max(rows, key=lambda row: row.release.release, default=None)


def parse_row(text: str) -> Row | None:
    match = _ROW.fullmatch(text.strip())
    release = parse_version(match[1]) if match else None
    minors = range(int(match[2]), int(match[3]) + 1) if match else None
    return Row(release, minors) if release and minors else None


def _rows(text: str) -> tuple[Row, ...]:
    return tuple(filter(None, map(parse_row, text.split())))


ADDONS = {
    "Argo CD": Addon(
        ("argoproj/argocd", "bitnami/argo-cd"),
        "argoproj/argo-cd: docs/operator-manual/tested-kubernetes-versions.md on each release branch",
        _rows(
            "2.6=22-24 2.7=23-26 2.8=24-27 2.9=25-28 2.10=25-28 2.11=25-29 2.12=26-29 2.13=27-30 2.14=28-31 "
            "3.0=29-32 3.1=31-34 3.2=31-34 3.3=32-35 3.4=32-35 3.5=33-36"
        ),
    ),
    "Calico": Addon(
        ("calico/node",),
        "tigera/docs: getting-started/kubernetes/requirements of each release",
        _rows(
            "3.20=19-21 3.24=22-25 3.25=23-28 3.26=24-28 3.27=27-29 3.28=27-30 3.29=29-32 3.30=31-35 3.31=32-35 "
            "3.32=34-36"
        ),
        # Azure/AKS, issues 3315 and 3403.
        Break(25, Version(3, 23), "its operator needs beta APIs that 1.25 removes", namespace="calico-system"),
    ),
    "cert-manager": Addon(
        ("cert-manager-controller", "bitnami/cert-manager"),
        "cert-manager/website: content/docs/releases/README.md",
        _rows(
            "1.1=11-21 1.2=16-21 1.3=16-21 1.4=16-21 1.5=16-22 1.6=17-22 1.7=18-23 1.8=19-24 1.9=20-24 1.10=20-26 "
            "1.11=21-27 1.12=22-32 1.13=21-27 1.14=24-31 1.15=25-32 1.16=25-32 1.17=29-33 1.18=29-33 1.19=31-35 "
            "1.20=32-35 1.21=33-36"
        ),
        Break(22, Version(1, 5), "it needs the beta API of Ingress"),
        skips_no_minor=True,
    ),
    "Cilium": Addon(
        ("cilium/cilium",),
        "cilium/cilium: Documentation/network/kubernetes/compatibility.rst of each release",
        _rows("1.13=16-26 1.14=19-27 1.15=26-29 1.16=27-30 1.17=29-32 1.18=30-33 1.19=31-34 1.20=33-36"),
        skips_no_minor=True,
    ),
    "ingress-nginx": Addon(
        ("ingress-nginx/controller", "ingress-nginx/controller-chroot", "nginx-ingress-controller"),
        "kubernetes/ingress-nginx: README.md and its history",
        _rows(
            "1.0=19-22 1.1=19-22 1.1.1=19-23 1.2=19-23 1.3=20-24 1.4=22-25 1.5=23-25 1.6=23-26 1.7=24-27 1.8=24-27 "
            "1.9=25-28 1.9.6=25-29 1.10=26-29 1.10.1=26-30 1.11=26-30 1.12=28-32 1.13=29-33 1.14=30-34 1.15=31-35"
        ),
        Break(22, Version(1, 0), "it needs the beta API of Ingress"),
        retired=True,
    ),
    "Istio": Addon(
        ("pilot", "istio-pilot"),
        "istio/istio.io: data/compatibility/supportStatus.yml",
        _rows(
            "1.13=20-23 1.14=21-24 1.15=22-25 1.16=22-25 1.17=23-26 1.18=24-27 1.19=25-28 1.20=25-29 1.21=26-29 "
            "1.22=27-30 1.23=27-30 1.24=28-31 1.25=29-32 1.26=29-33 1.27=29-33 1.28=30-34 1.29=31-35 1.30=32-36"
        ),
        Break(22, Version(1, 10), "it needs beta APIs that 1.22 removes"),
        workload="istiod",
        skips_no_minor=True,
    ),
    "Karpenter": Addon(
        ("karpenter/controller",),
        "aws/karpenter-provider-aws: hack/docs/compatibilitymatrix_gen/compatibility.yaml",
        _rows(
            "0.21=21-24 0.22=21-24 0.23=21-24 0.24=21-24 0.25=21-25 0.26=21-25 0.27=21-25 0.28=23-27 0.29=23-27 "
            "0.30=23-27 0.31=23-28 0.32=23-28 0.33=23-28 0.34=23-29 0.35=23-29 0.36=23-29 0.37=23-30 1.0=25-30 "
            "1.0.5=25-31 1.1=25-31 1.2=25-32 1.3=25-32 1.4=25-32 1.5=26-33 1.6=26-34 1.7=26-34 1.8=26-34 1.9=26-35 "
            "1.10=26-35 1.11=26-35 1.12=26-35 1.13=26-36 1.14=26-36"
        ),
    ),
    "KEDA": Addon(
        ("kedacore/keda",),
        "kedacore/keda-docs: content/docs/2.21/operate/cluster.md",
        _rows(
            "2.7=17-25 2.8=17-25 2.9=23-25 2.10=24-26 2.11=25-27 2.12=26-28 2.13=27-29 2.14=27-29 2.15=28-30 "
            "2.16=29-31 2.17=30-32 2.18=31-33 2.19=32-34 2.20=33-35"
        ),
        Break(26, Version(2, 9), "it needs HorizontalPodAutoscalers of autoscaling/v2beta2"),
    ),
    "Kyverno": Addon(
        ("kyverno/kyverno",),
        "kyverno/website: the installation pages and their history",
        _rows(
            "1.6=16-23 1.7=21-23 1.8=23-25 1.9=24-26 1.10=24-26 1.11=25-28 1.12=26-29 1.13=28-31 1.14=29-32 "
            "1.15=30-33 1.16=31-34 1.17=32-35 1.18=33-35"
        ),
    ),
    "Longhorn": Addon(
        ("longhorn-manager", "mirrored-longhornio-longhorn-manager"),
        "longhorn/website: best-practices.md of each release",
        _rows(
            "1.6=26-28 1.6.4=26-31 1.7=26-28 1.7.1=26-30 1.7.3=26-32 1.8=29-31 1.8.1=29-32 1.8.2=29-33 1.9=30-33 "
            "1.10=30-33 1.11=32-35 1.11.3=32-36 1.12=33-36"
        ),
        Break(25, Version(1, 4), "it needs PodSecurityPolicy"),
        skips_no_minor=True,
    ),
    "Rook": Addon(
        ("rook/ceph",),
        "rook/rook: Documentation/Getting-Started/Prerequisites/prerequisites.md on each release branch",
        _rows("1.12=22-28 1.13=23-29 1.14=25-30 1.15=26-31 1.16=27-32 1.17=28-33 1.18=29-34 1.19=30-35 1.20=31-36"),
        skips_no_minor=True,
    ),
    "cluster-autoscaler": Addon(
        ("cluster-autoscaler",),
        "kubernetes/autoscaler: cluster-autoscaler/README.md, by which each release is for the minor of its number",
        tuple(Row(Version(1, minor), range(minor, minor + 1)) for minor in range(12, 38)),
    ),
}
