# Sends the API versions of the scheduler's configuration and of the audit policy, and those of the KMS providers.
# Nothing else leaves the host: the encryption file holds keys. A file is sought where the container sees it.
# shellcheck disable=SC2013 # The paths that match hold no space.
set -f
for m in kube-apiserver kube-scheduler; do
  ug_open manifests "$folder/$m.yaml" || continue
  for f in $(grep -E "^[^#]*--(config|audit-policy-file)=/" "$P" | grep -oE "=/[A-Za-z0-9._/-]+"); do
    ug_open manifests "${f#=}" || continue
    grep -E "^apiVersion:" "$P" | ug_send output "api version ${f#=}"
  done
done
ug_open manifests "$folder/kube-apiserver.yaml" || exit
for f in $(grep -E "^[^#]*--encryption-provider-config=/" "$P" | grep -oE "=/[A-Za-z0-9._/-]+"); do
  ug_open manifests "${f#=}" || continue
  sed "s/#.*//" "$P" | grep -oE "kms.?:|apiVersion.?: *.?v2" | ug_send output "kms providers ${f#=}"
done
