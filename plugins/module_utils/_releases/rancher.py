"""The options of k3s that a minor refuses. RKE2 never had any of them.

They follow k3s's pull requests 6069, 6574 and 7311, each of which carried out its notes on deprecated flags.
"""

K3S = "k3s"
# An option, or one with its value: the first minor that stops over it, and what takes its place.
REFUSED = {
    "--no-deploy": (25, "--disable"),
    "--cluster-secret": (25, "--token"),
    "--no-flannel": (25, "--flannel-backend=none"),
    "--disable-selinux": (26, ""),
    "--flannel-backend=wireguard": (26, "--flannel-backend=wireguard-native"),
    "--flannel-backend=ipsec": (27, "--flannel-backend=wireguard-native"),
}
# From here k3s does not know those options at all, and so skips them in a configuration file.
UNKNOWN_FROM = 26
