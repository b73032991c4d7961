# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  source:
    description: A file, a folder or an archive to read in place of the live API. Its layout is recognised from its
      content. An empty value is refused, as it is for O(kubeconfig), O(context) and O(host), so that an unset variable
      cannot select another cluster.
    type: path
  kubeconfig:
    description: A path, several paths joined by colons, or the kubeconfig itself as a mapping. By default the module
      tries E(KUBECONFIG), then C(~/.kube/config), and then the service account of its pod. It can also be set with
      E(K8S_AUTH_KUBECONFIG).
    type: raw
  context:
    description: The kubeconfig's context. It can also be set with E(K8S_AUTH_CONTEXT).
    type: str
  host:
    description: The API server's URL. It can also be set with E(K8S_AUTH_HOST).
    type: str
  api_key:
    description: A bearer token. It can also be set with E(K8S_AUTH_API_KEY).
    type: str
  validate_certs:
    description: Whether to verify the server's certificate. By default it is verified, unless the kubeconfig says
      otherwise. It can also be set with E(K8S_AUTH_VERIFY_SSL).
    type: bool
    aliases: [verify_ssl]
  ca_cert:
    description: The path of the server's CA. It can also be set with E(K8S_AUTH_SSL_CA_CERT).
    type: path
    aliases: [ssl_ca_cert]
  client_cert:
    description: The path of a client certificate. It can also be set with E(K8S_AUTH_CERT_FILE).
    type: path
    aliases: [cert_file]
  client_key:
    description: The path of the client certificate's key. It can also be set with E(K8S_AUTH_KEY_FILE).
    type: path
    aliases: [key_file]
  proxy:
    description: The URL of an HTTP or SOCKS proxy. By default the module uses the proxy of the kubeconfig, or else
      E(HTTPS_PROXY). It can also be set with E(K8S_AUTH_PROXY).
    type: str
  no_proxy:
    description: Hosts, domains and networks to reach without the proxy, joined by commas. It can also be set with
      E(K8S_AUTH_NO_PROXY).
    type: str
  proxy_headers:
    description: Headers for the proxy.
    type: dict
    suboptions:
      proxy_basic_auth:
        description: The proxy's C(user:password). It can also be set with E(K8S_AUTH_PROXY_HEADERS_PROXY_BASIC_AUTH).
        type: str
      basic_auth:
        description: A C(user:password) for the Authorization header. It can also be set with
          E(K8S_AUTH_PROXY_HEADERS_BASIC_AUTH).
        type: str
      user_agent:
        description: The user agent. It can also be set with E(K8S_AUTH_PROXY_HEADERS_USER_AGENT).
        type: str
  impersonate_user:
    description: The user to act as. It can also be set with E(K8S_AUTH_IMPERSONATE_USER).
    type: str
  impersonate_groups:
    description: The groups to act as. It can also be set with E(K8S_AUTH_IMPERSONATE_GROUPS).
    type: list
    elements: str
  request_timeout:
    description: For how many seconds the server may be silent. One whole reading of the cluster is given 20 times as
      long, and never less than 10 minutes.
    type: float
    default: 30
  retry_timeout:
    description: For how many seconds a request is repeated after a fault that may pass, such as a 503 or a refused
      connection. Three of the pauses that the server asks for with C(Retry-After) come on top.
    type: float
    default: 20
attributes:
  action_group:
    description: Use C(group/upgrade_guard.cluster.k8s) in C(module_defaults) to set the connection once.
    support: full
    membership:
      - upgrade_guard.cluster.k8s
requirements:
  - Python 3.10 or later, with PyYAML and cryptography
  - kubernetes and msgspec, for a live cluster
  - kubernetes, for checks that compare quantities, such as drain_capacity
  - openshift and jmespath, for custom checks
notes:
  - A wait shows its progress when the task runs on the controller's own Python.
"""
