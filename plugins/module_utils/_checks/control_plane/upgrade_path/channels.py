"""OpenShift 4's update channels."""

from __future__ import annotations

from ...api import Fix, Json, Version, by_hand, command, dig, excerpt, parse_version, shell, verify
from ...common.target.versions import is_eus_hop

SHOW_OFFERS = shell("oc adm upgrade")


def channel_of(cluster_version: Json) -> str:
    return excerpt(dig(cluster_version, "spec.channel", ""), 80)


def leads_to(channel: str, target: Version) -> bool:
    """A channel holds its own minor and the way there. OKD's, such as stable-scos-4, hold a whole major."""
    last = channel.rpartition("-")[2]
    named = parse_version(last)
    return named.series >= target.series if named else last == str(target.major)


def change_channel(cluster_version: Json, current: Version, target: Version) -> Fix:
    """The fix for a wrong channel. It names only one that exists and, if the cluster says, holds its release."""
    candidates = _candidates(channel_of(cluster_version), current, target)
    known = dig(cluster_version, "status.desired.channels", candidates)
    wanted = next((channel for channel in candidates if channel in known), None)
    if not candidates:
        return by_hand("Look for a channel that leads to the target.") + SHOW_OFFERS
    if wanted is None:
        return by_hand(f"{current} is not in {candidates[0]}: take a newer patch release first.") + SHOW_OFFERS
    return shell(command("oc", "adm", "upgrade", "channel", wanted)) + verify(SHOW_OFFERS)


def _candidates(channel: str, current: Version, target: Version) -> list[str]:
    stream, _, number = channel.rpartition("-")
    if "okd" in current.suffix or number.isdecimal():
        return [f"{stream}-{target.major}"] if number.isdecimal() else []
    minor = f"{target.major}.{target.minor}"
    if stream != "eus" and not is_eus_hop(current, target):
        return [f"{stream or 'stable'}-{minor}"]
    # Only even minors have an EUS channel, and it also holds the odd one before.
    eus = [f"eus-4.{target.minor + target.minor % 2}"] if target.major == 4 else []
    return [*eus, f"stable-{minor}"]
