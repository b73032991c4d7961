# Sends what the masters must agree on. Of a key that signs tokens, only the public half leaves the host.
# shellcheck disable=SC2046,SC2086  # The paths that match hold no space.
set -f
ug_open agreement "$folder/kube-apiserver.yaml" || exit
manifest=$P
files() { grep -E "^[^#]*--$1=/" "$manifest" | grep -oE "=/[A-Za-z0-9._/-]+" | tr -d =; }
# between LABEL: the PEM blocks of that kind. One that is cut short takes nothing else with it.
between() { sed -n "/^-----BEGIN $1-----[[:space:]]*$/,/-----/{s/\(-----[A-Z ]*-----\).*/\1/;p;}" "$P"; }
public_keys() {
  ug_open agreement "$1" || { echo incomplete; return; }
  between "\(RSA \)*PUBLIC KEY"
  case $(grep -cE "BEGIN .*(PRIVATE KEY|CERTIFICATE)" "$P") in
    0) ;;
    1) openssl pkey -pubout -passin pass: <"$P" || echo incomplete;;
    *) echo incomplete;;
  esac
}
for f in $(files service-account-key-file); do public_keys $f | ug_send output "accepted keys $f"; done
pepper=
for f in $(files service-account-signing-key-file); do
  public_keys $f | ug_send output "signing key $f"
  ! ug_open agreement $f || ! grep -q "PRIVATE KEY" "$P" || pepper=$P
done
for f in $(files tls-cert-file); do
  ! ug_open agreement $f || between CERTIFICATE | ug_send output "serving certificate $f"
done
if ug_open agreement "$kubeconfig" && ! grep -qE "tls-server-name|insecure-skip-tls-verify: true" "$P"; then
  grep -oE "^ *server: *.?https://([A-Za-z0-9._-]+|\[[0-9a-fA-F:]+\])" "$P" | sed "s,.*//,," | tr -d "[]" |
    ug_send output "api names"
fi
# An encryption key may be weak. It is hashed together with the signing key, which masters share and which stays on
# them, so no guess can be tried against the fingerprint.
fingerprint() { { cat "$pepper"; printf %s "$1"; } | sha256sum | head -c 24; }
for f in $(files encryption-provider-config); do
  { [ -n "$pepper" ] && command -v sha256sum >/dev/null && ug_open agreement $f; } || continue
  ug_say agreement "$(fingerprint "")" pepper
  sed "s/#.*//" "$P" | tr -d "\"\047\r" |
    grep -oE "(providers|identity|aescbc|aesgcm|secretbox|kms) *:|(name|secret) *: *[^] ,}>|]+" |
    while IFS=": " read -r word value; do echo "$word ${value:+$(fingerprint "$value")}"; done |
    ug_send output "encryption providers"
done
