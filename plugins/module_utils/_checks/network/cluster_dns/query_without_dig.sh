# shellcheck shell=bash
# Asks the server $1 for the name $2. The query is a header, the name's labels and "A, IN"; the reply's fourth byte
# holds its code. bash's own printf would end the datagram at the byte 10.
labels=; for label in ${2//./ }; do labels+=$(printf "\\\\%03o%s" ${#label} "$label"); done
for try in 1 2 3; do
  header=$({ env printf "ug\1\0\0\1\0\0\0\0\0\0$labels\0\0\1\0\1" >&0; timeout 3 od -An -tu1 -N4; } <>/dev/udp/"$1"/53)
  [ -z "$header" ] || { echo "status: $((${header##* } % 16))"; break; }
done
