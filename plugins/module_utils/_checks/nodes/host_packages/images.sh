# Looks for each given image and each of the target's, as `image KIND NAME`.
set -f
look() {
  case $2 in ""|-*|*[!A-Za-z0-9._/:@-]*) ug_say images - unknown;; *) ug_run "image $1 $2" sh "$T" "$FIND" "$2";; esac
}
for i in $GIVEN; do look given "$i"; done
if [ -n "$TAG" ] && ug_has /etc/origin; then
  for f in /etc/origin/master/master-config.yaml /etc/origin/node/node-config.yaml; do
    [ -z "$FORMAT" ] && ug_open images $f &&
      FORMAT=$(sed -n "/^imageConfig:/,/^[a-z]/s/^ *format: *//p" "$P" | tr -d "\"\047\r")
  done
  ug_has /etc/origin/master/master-config.yaml || MASTER_PARTS=
  # fill NAME VALUE: puts the value in the place of the first ${NAME} in the image.
  fill() { mark="\${$1}"; case $image in *"$mark"*) image=${image%%"$mark"*}$2${image#*"$mark"};; esac; }
  for c in $PARTS $MASTER_PARTS; do
    image=$FORMAT; fill component "$c"; fill version "$TAG"
    look release "$image"
  done
elif [ -n "$RELEASE" ] && ug_open images /etc/kubernetes/manifests/kube-apiserver.yaml; then
  from=$(sed -n "s,^[ -]*image: *\(.*\)/kube-apiserver:.*,\1,p" "$P" | head -n 1)
  for c in apiserver controller-manager scheduler proxy; do
    [ -z "$from" ] || look kubeadm "$from/kube-$c:$RELEASE"
  done
fi
