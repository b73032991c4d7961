"""What the hosts say while OpenShift 4 is installed. The rows for a failed pull are those of pods."""

from __future__ import annotations

from .signature import Program, do

START_AGAIN = "Then make the ignition files anew in an empty folder, and reinstall every host, which erases its disk."
NEEDS_WAY_OUT = "Without a way out, install-config.yaml needs a proxy or a mirror."
PULL = r"(?i)pull|docker://|resolve reference|pinging (?:container|docker) registry|reading manifest"
NO_ROUTE = r"i/o timeout|no route to host|network is unreachable|timeout awaiting|handshake timeout"

_UNRESOLVED = r"no such host|server misbehaving|lookup \S+ on \S+ .{0,80}(?:timeout|refused)|[Cc]ould not resolve host"
_UNREACHED = f"{NO_ROUTE}|deadline exceeded|connection refused"
_NOT_TRUSTED, _OUT_OF_DATE = "signed by unknown authority", "certificate has expired or is not yet valid"
_X509, _NET, _IGNITION = "Go: crypto/x509", "Go: net", "coreos/ignition"
_CLOCKS = do(
    "Correct the clocks of the hosts, of their hypervisor, and of the machine that ran the installer. The hosts keep "
    "trying. If the installer's clock was ahead, make the ignition files anew."
)
_TWO_RUNS = (
    "The hosts do not trust the bootstrap host: their ignition is from another run of the installer, a clock is "
    "wrong, or the load balancer ends TLS."
)
_PASS_TCP = do(f"Check the clocks, and have the load balancer pass TCP through on ports 6443 and 22623. {START_AGAIN}")

ROWS = (
    (Program.IGNITION | Program.JOINING).prints(
        "api_int_unresolved",
        _NET,
        ("api-int", _UNRESOLVED),
        "The name api-int does not resolve there.",
        do(
            "Add the api-int name of the quoted line, with the load balancer's address, to the hosts' DNS "
            "server. They keep trying."
        ),
    ),
    Program.BOOTSTRAP.prints(
        "registry_out_of_date",
        _X509,
        (PULL, _OUT_OF_DATE),
        "By the host's clock, the registry's certificate is not valid now.",
        do("Correct the host's clock, or renew the registry's certificate."),
    ),
    (Program.IGNITION | Program.JOINING | Program.BOOTSTRAP_API).prints(
        "clock_behind",
        _X509,
        r"not yet valid: current time \S+ is before",
        "The host's clock is behind the certificate's start.",
        _CLOCKS,
    ),
    (Program.JOINING | Program.BOOTSTRAP_API).prints(
        "first_certificates_expired",
        _X509,
        _OUT_OF_DATE,
        "The first certificates last 24 hours, so the ignition files are too old, or a clock is wrong.",
        do(f"Check the clocks. {START_AGAIN}"),
    ),
    Program.IGNITION.prints(
        "ignition_out_of_date",
        _X509,
        _OUT_OF_DATE,
        "By the host's clock, the server's certificate is not valid now.",
        _CLOCKS,
    ),
    Program.JOINING.prints(
        "bootstrap_api_untrusted",
        _X509,
        rf"{_NOT_TRUSTED}|remote error: tls: (?:bad certificate|unknown certificate authority)",
        _TWO_RUNS,
        _PASS_TCP,
    ),
    Program.IGNITION.prints(
        "config_server_untrusted", _X509, (":22623|remote error", f"{_NOT_TRUSTED}|tls: "), _TWO_RUNS, _PASS_TCP
    ),
    (Program.BOOTSTRAP | Program.JOINING).prints(
        "install_proxy",
        _NET,
        "proxyconnect|Proxy Authentication Required",
        "The proxy cannot be reached, or refuses.",
        do(f"Correct proxy in install-config.yaml, with the mirror and the machine network in noProxy. {START_AGAIN}"),
    ),
    Program.BOOTSTRAP.prints(
        "release_architecture",
        "openshift/installer: release-image-download.sh",
        r"release image arch \S+ does not match",
        "The release image is for another architecture than the host.",
        do(f"Use the installer of the hosts' architecture. {START_AGAIN}"),
    ),
    Program.JOINING.prints(
        "first_credentials_refused",
        "kubernetes: client-go",
        "Unauthorized",
        "The API refuses the host's first credentials: the ignition files are over 24 hours old, or of two runs.",
        do(f"Check the clocks. {START_AGAIN}"),
    ),
    Program.IGNITION.prints(
        "ignition_untrusted",
        _X509,
        _NOT_TRUSTED,
        "The host does not trust the server of its ignition file.",
        do("Put its CA in ignition.security.tls.certificateAuthorities, in the file that the host boots with."),
    ),
    Program.IGNITION.prints(
        "ignition_version",
        _IGNITION,
        "unsupported config version",
        "The boot image does not know this version of ignition.",
        do(
            "Boot the image that belongs to this installer. Its address is in: openshift-install coreos "
            "print-stream-json"
        ),
    ),
    Program.IGNITION.prints(
        "ignition_invalid",
        _IGNITION,
        "config is not valid|invalid character|not a config",
        "What it fetched is not an ignition file.",
        do("See that the address, or the base64 text, gives the installer's file unchanged."),
    ),
    Program.IGNITION.prints(
        "ignition_refused",
        _IGNITION,
        "Forbidden|Not Found|resource not found|Unauthorized",
        "The server refuses the file, or does not have it.",
        do("Check the file's address and permissions. A signed address expires."),
    ),
    (Program.IGNITION | Program.JOINING).prints(
        "api_int_port",
        _NET,
        (":(?P<port>6443|22623)", f"{_UNREACHED}|connection reset|EOF"),
        "Port {port} of api-int does not lead to the bootstrap host.",
        do("Put the bootstrap host in the load balancer's pool for port {port}, and open that port to the hosts."),
    ),
    Program.IGNITION.prints(
        "ignition_unresolved",
        _NET,
        _UNRESOLVED,
        "The host cannot resolve the server's name.",
        do(
            "Give the host a DNS server that knows the name, by DHCP or by the kernel argument nameserver=, "
            "and boot it again."
        ),
    ),
    Program.IGNITION.prints(
        "ignition_unreachable",
        _NET,
        _UNREACHED,
        "The host cannot reach the server of its ignition file.",
        do("Open the way to it: address, gateway, NAT or storage endpoint, firewall and proxy."),
    ),
)
