# Sends the uptime, a replaced kubelet's version and the units' journals; under `root`, the list of units too.
# It asks systemctl by itself, so that a journal that hangs cannot cost the states. A healthy host sends no journal.
# shellcheck disable=SC2086 # UNITS is a list of words.
if [ -n "$LIVE" ]; then
  read -r up rest <"$R/proc/uptime"; ug_say uptime "$up" -; up=${up:-0}
  { timeout -k 1 $LIMIT_S systemctl show -p Id,LoadState,ActiveState,UnitFileState,NRestarts,MainPID,$SINCE $UNITS; echo; } | {
    used="" ill="" unit="" began=0 rest=0
    while read -r l; do
      case $l in
        Id=*) u=${l#Id=}; u=${u%.service};;
        MainPID=*) pid=${l#*=};;
        "$SINCE"=*) began=${l#*=};;
        ?*) unit="$unit $l "; continue;;
      esac
      [ -z "$l" ] || continue
      case $unit in *=loaded*)
        used="$used $u"
        case $unit in *=failed*|*=activating*) ill=1;; esac
        case $unit in *NRestarts=[3-9]*|*NRestarts=[0-9][0-9]*)
          ill=1 left=$((PROVING_S + began / 1000000 - ${up%.*}))
          case $unit in *=active*) [ $left -le $rest ] || [ $left -gt $((2 * PROVING_S)) ] || rest=$left;; esac;;
        esac
        case $unit in *=inactive*=enabled*) ill=1;; esac
        case $u in kubelet) case $(readlink "$R/proc/$pid/exe") in *" (deleted)")
          timeout -k 1 $LIMIT_S "$R/proc/$pid/exe" --version | ug_send output "running kubelet";; esac;; esac;;
      esac
      unit="" began=0
    done
    # A unit that has only just started again may be mended, or about to die. Only time tells.
    if [ $rest != 0 ]; then
      sleep $((rest < PROVING_S ? rest : PROVING_S))
      timeout -k 1 $LIMIT_S systemctl show -p "Id,ActiveState,$SINCE" $UNITS | ug_send output "units later"
    fi
    [ -z "$ill" ] || for u in $used; do ug_journal $u $LIMIT_S & done
    wait
  }
else
  copy() { ug_open services "$1" && grep -aE " ?($(echo dnsmasq $UNITS | tr " " "|"))\.service " "$P"; }
  ug_each copy /sos_commands/systemd "systemctl_list-unit*" | ug_send output "listed units"
  ! ug_has /sos_commands /var/log/messages /var/log/syslog || for u in $UNITS; do ug_journal $u 0; done
fi
