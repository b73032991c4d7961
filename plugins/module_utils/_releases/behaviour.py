"""The minors in which Kubernetes changes what it does with objects that stay as they are."""

from __future__ import annotations

# KEP-5495 and KEP-5707. Both are planned to be off by default in the same release.
IPVS_DEPRECATED, EXTERNAL_IPS_DEPRECATED, PLANNED_OFF = 35, 36, 40
# The gates StrictIPCIDRValidation (KEP-4858) and SELinuxMount (KEP-1710) are on by default.
STRICT_ADDRESSES, SELINUX_MOUNT = 36, 37
