import base64
import random

import pytest

from plugins.module_utils._model.masking import redacted
from plugins.module_utils._model.text import excerpt_ends

# X stands for the credential.
FORMS = r"""
DB_PASS=X
ldapsearch -x -w X
https://hooks.slack.com/services/T0/B0/X
PGPASSWORD=X psql
MYSQL_PWD=X
export GITHUB_TOKEN='X'
PASSWORD_PROD=X
LDAP_BINDPASS=X
ENCRYPTION_KEY=X
accessKey=minio secretKey=X
spring.datasource.password=X
aws_secret_access_key = X
AccountName=b;AccountKey=X==;EndpointSuffix=core.windows.net
Endpoint=sb://a/;SharedAccessKey=X
Server=db;Uid=sa;Pwd=X;
Driver=x;PWD={a;X};
host=db user=app password=X sslmode=disable
password=a;X
password="two X"
password="unclosed-X
jdbc:postgresql://db/app?user=a&password=X&ssl=true
https://a.blob.core.windows.net/c?sv=1&sig=X
https://s3.test/b?X-Amz-Signature=X
https://maps.test/?key=X
redirect=a?password%3DX
--token=X
--token X
--db-password X --verbose
--certificate-key X
subscription-manager register --activationkey=X
curl -u bob:X https://a.test
curl --user bob:X
skopeo --creds bob:X
mysql -u root -pX
sshpass -p X ssh a
docker login -u bob -p X
redis-cli -h db -a X
{"password":"X"}
{"clientSecret": "X"}
{"password":"a\\nX"}
{"auths":{"quay.io":{"auth":"X"}}}
{\"api_key\":\"X\"}
{'passwd': 'X'}
{'token': b'X'}
{"name":"DB_PASSWORD","value":"X"}
EnvVar{Name:API_TOKEN,Value:X,}
{User:bob Password:X Host:db}
map[token:X]
:password => "X"
conf["secret"] = "X"
password: X
client-key-data = X
apiKey: X
X-Api-Key: X
X-Auth-Token: X
Authorization: Bearer X
Authorization: token X
Proxy-Authorization: Basic X
Cookie: sid=X
<password>X</password>
<SecretAccessKey>X</SecretAccessKey>
<password><![CDATA[X]]></password>
<add key="DbPassword" value="X"/>
<db user="a" pass="X"/>
postgres://app:X@db:5432/app
redis://:X@cache
amqp://app:a/X@queue
http://svc@corp.test:X@proxy.test:3128
https://X@git.test/a.git
kine:X@tcp(db:3306)/kine
app:X@db.test:5432
jdbc:oracle:thin:scott/X@db
CREATE USER a IDENTIFIED BY 'X'
login with password "X" failed
the password is X
machine a login b password X
ghp_XX
glpat-XX
Command '['mysqldump', '-ubackup', '-pX', 'shop']' returned non-zero exit status 2
exec ["redis-cli","-h","db","-a","X","ping"]
args=["serve", "--api-token", "X"]
args=[\"--client-secret\",\"X\"]
Running ["curl" "-u" "bob:X" "https://a.test"]
mysql -u root -p'two X'
{Host:db Password:1999#X}
{Token:42!X}
mongodb://root:77/X@mongo-0.mongo:27017/admin
http://bob:1234/X@proxy.test:3128
https://bob:p@X@proxy.test
https://bob:X#1?@proxy.test
{"token":"a\"X"}
{'password': 'it\'s X'}
header value "Bearer X\n"
sent Basic X== to the registry
Failed to apply default image tag "robot:X@registry.test/shop/web:1.0": invalid reference format
Back-off pulling image "https://robot:X@registry.test:5000/web@sha256:9f86d081884c7d65"
skopeo copy --src-creds bob:X docker://a docker://b
Mounting arguments: -t cifs -o vers=3.0,username=svc,password=X,dir_mode=0777 //files/share /mnt
mount -t ceph -o name=admin,secret=X== 10.0.0.1:6789:/ /mnt
rbd map img --id admin -m 10.0.0.1 --key=X==
iscsiadm -m node -o update -n node.session.auth.password -v X
smbclient -U svc%X //files/share
mount error: //svc:X@files.test/share
failed to log in with token: X
""".strip().splitlines()

KEPT = r"""
unrecognized feature gate: LegacyServiceAccountTokenNoAutoGeneration
--feature-gates=ServiceAccountTokenNodeBindingValidation=true,KMSv2=false,CSIMigrationvSphere=true
cannot set feature gate IPv6DualStack to false, InTreePluginAzureDiskUnregister and WinDSR
unknown flag: --service-account-api-audiences
--service-account-signing-key-file and --service-account-issuer are required flags
--tls-private-key-file=/etc/kubernetes/pki/apiserver.key --token-auth-file=tokens.csv
--client-key=/etc/kubernetes/pki/a.key
the --token flag is required
open /etc/kubernetes/pki/sa.key: no such file or directory
pulling ghcr.io/external-secrets/external-secrets:v0.9.1 and quay.io/a/token:latest
quay.io/a/b:v1@sha256:9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08
rendered-worker-9f86d081884c7d659a2feaa0c55ad015 on aks-nodepool1-12345678-vmss00000A
User "system:serviceaccount:vault-secret:default" cannot list resource "secrets"
E0101 1 secret.go:188] Couldn't get secret kube-system/tls: secret "tls" not found
"Reconciler error" key="shop/web" secret="shop/tls-1" secretName=tls-1
OAuthServerRouteEndpointAccessibleControllerAvailable: Get "https://oauth.apps.test:443/healthz": EOF
failed to fetch anonymous token: Get "https://auth.test/token?scope=a": x509: unknown authority
password authentication failed for user "app"
dial tcp token:8200: connection refused
/var/lib/kubelet/pods/266ba16b-5bd8-4b98-8491-14b3f3f6aeda/volumes/kubernetes.io~secret/tls
MountVolume.SetUp failed for volume "kube-api-access-hc22m" : failed to fetch token: pods is forbidden
invalid bearer token, service account token has been invalidated
node(s) had untolerated taint {key: node-role.kubernetes.io/master}
EtcdMembersControllerDegraded_APIServerDeployment_NoPod::APIServices_PreconditionNotReady
failed to fetch anonymous token: 401 Unauthorized
error getting credentials: 503 Service Unavailable
cannot fetch token: oauth2: cannot fetch token: 400 Bad Request
failed to refresh token: i/o timeout
failed to retrieve credentials: NoCredentialProviders: no valid providers in chain
could not read secret: cert-manager/webhook-ca
failed to read password: open /run/secrets/db: permission denied
unable to find user app: no matching entries in /etc/passwd: unknown
open /var/lib/containers/merged/etc/passwd: read-only file system
open /var/run/secrets/kubernetes.io/serviceaccount/token: EACCES
couldn't find key DB_PASSWORD2 in Secret shop/db
not authorized to assume arn:aws:iam::123456789012:role/prod-cluster-NodeInstanceRole-x7Kq2Lm9Pz4R
User: arn:aws:sts::123456789012:assumed-role/Admin/alice@corp.test is not authorized
User "corp:alice@corp.test" cannot get resource "nodes"
serviceAccount:nodes@shop.iam.gserviceaccount.com lacks a permission
clusterrole "vault-auth:reader" not found, nor system:controller:token-cleaner
Get "https://api.test:6443/apis/user.openshift.io/v1/users/alice@corp.test": EOF
Get "http://vault:8200/v1/users/alice@corp.test": EOF
docker://registry.test:5000/shop/web@sha256:9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08
pulling vault-auth:1.4.2 and token:v2
Basic authentication is deprecated, so send a Bearer token-file or Bearer realm="a"
cannot fetch token: Post "https://oauth2.test/token": dial tcp: lookup oauth2.test: no such host
could not find container \"9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08\"
failed to stop sandbox "9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08": timeout
Running configuration MD5 = 9f86d081884c7d659a2feaa0c55ad015
cluster role olm.og.shop.admin-Zk3Qm8Xv1Rb7Nw5Ty2Lc9Hd4Fg6Js0Pa is owned by another group
name:pkg/mod/k8s.io/client-go@v0.30.1/tools/cache/reflector.go:232
--tls-key="server.pem" --tls-sni-cert-key="[]" NodeHostPortZoneMaskSize
docker run -u 1000:1000 busybox
The password-file is missing. Set the key again, and pass --token to kubeadm join.
""".strip().splitlines()


@pytest.mark.parametrize("secret", ["Vq7TtM2xLp9a", "hunter2hunter2"])
def test_no_form_lets_its_credential_through(secret):
    lines = [f"FATAL cannot start: {form.replace('X-', 'x-').replace('X', secret)} (retrying)" for form in FORMS]
    assert len(lines) > 70
    assert [line for line in lines if secret in redacted(line)] == []


def test_names_of_gates_flags_images_and_objects_survive():
    assert [redacted(line) for line in KEPT] == KEPT


def test_a_token_may_be_a_uuid_and_so_may_the_name_of_a_secret():
    name = "6f1c2a9e-3b7d-4e58-9a10-c2d4e6f80b13"
    assert redacted(f"token {name} is not in secret {name}") == f"token [redacted] is not in secret {name}"


def test_a_path_loses_only_its_random_part():
    path = "/services/production/deployments/callback/"
    assert redacted(path + "Zk3Qm8Xv1Rb7Nw5Ty2Lc9Hd4") == path + "[redacted]"


def test_masking_twice_changes_nothing():
    rng = random.Random(1)
    lines = [*(form.replace("X", "Vq7TtM2xLp9a") for form in FORMS), *KEPT]
    mixed = [rng.choice([" ", ": ", ", ", "\n"]).join(rng.sample(lines, 3)) for _ in range(2000)]
    assert [once for once in map(redacted, lines + mixed) if redacted(once) != once] == []


def test_what_follows_a_credential_survives():
    assert (
        redacted("AccountKey=abc==;Suffix=x.test: no such host") == "AccountKey=[redacted];Suffix=x.test: no such host"
    )


@pytest.mark.parametrize("encode", [base64.b64encode, base64.urlsafe_b64encode, lambda raw: raw.hex().encode()])
def test_a_long_random_string_needs_no_name(encode):
    rng = random.Random(1)
    keys = [encode(rng.randbytes(32)).decode() for _ in range(500)]
    assert sum(key in redacted(f"rejected {key} twice") for key in keys) <= 10


@pytest.mark.parametrize(
    "piece",
    ["://a:", "a:", "token=", 'password="', "key>", "aB3", " -u ", "login ", "key:/", " ", "mysql -p", "a@", "'-u', "],
)
def test_text_that_repeats_a_part_of_a_pattern_is_got_through(piece):
    assert redacted(piece * 3000 + "\nend").endswith("end")


def test_a_long_chain_of_errors_keeps_its_cause():
    line = excerpt_ends("failed to pull: " + "wrapped: " * 500 + "token=abc123 no such host", 100)
    assert (len(line), line[:15], line[-29:]) == (100, "failed to pull:", "token=[redacted] no such host")


@pytest.mark.parametrize("form", ["AWS_SECRET_ACCESS_KEY X", "the token is X", "('password', 'X')", "bindpw X"])
def test_after_a_blank_it_has_to_look_like_a_credential(form):
    assert "hunter2pass" not in redacted(form.replace("X", "hunter2pass"))
    assert "missing" in redacted(form.replace("X", "missing"))
