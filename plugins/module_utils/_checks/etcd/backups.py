"""The age of etcd's newest backup, where the operator says how backups are made. It is the only way back."""

from __future__ import annotations

from ..._evidence.script import quote
from ..api import FAIL, OPENSHIFT4, PRE, Area, BadInput, Cluster, Code, Events, Examined, Finding, Gap, Host, Kind
from ..api import NotApplicable, Note, Observe, Observed, Option, Ref, Run, Unreadable, bounded, cluster_check, command
from ..api import dig, duration, host_check, name_of, namespace_of, number_in, probes, trimmed
from ..common.remedies import steps

CRON_JOBS = Kind("CronJob", "cronjobs", ("batch/v1", "batch/v1beta1"), True, trimmed)
NO_BACKUP = Code("no_backup", "There is no backup of etcd where one was said to be.")
TOO_OLD = Code("too_old", "The newest backup of etcd is older than max_age_hours.")

_MAX_AGE = {"max_age_hours": Option(float, 24.0, "How old the newest backup may be.")}
_RISK = "If the upgrade damages etcd, all that changed since then is lost."
# A log, a script or a snapshot that was cut short is no backup.
_FIND = (
    'date +%s; find -H "$1" -maxdepth 3 -type f -size +4k ! -name "*.log" ! -name "*.txt" ! -name "*.sh" '
    '! -name "*.part" ! -name "*.tmp" ! -name "static_kuberesources*" -exec stat -c %Y {} + 2>&1 '
    "| sort -n | tail -n 1"
)


@cluster_check(
    codes=[NO_BACKUP, TOO_OLD],
    area=Area.CONTROL_PLANE,
    phases=(PRE,),
    options={"cronjob": Option(str, "", "The CronJob that backs up etcd, as namespace/name."), **_MAX_AGE},
    part_is_enough=[CRON_JOBS],
)
def etcd_backup(cluster: Cluster, run: Run) -> Events:
    """The CronJob that backs up etcd, if one is named, has succeeded lately."""
    if not run.options["cronjob"]:
        if not cluster.installer.managed:
            yield Note(
                "No etcd backup was looked for, unless on hosts. In upgrade_guard_check_options, set "
                "etcd_backup.cronjob or host_etcd_backup.path."
            )
        raise NotApplicable("No CronJob is named.")
    namespace, _, name = run.options["cronjob"].partition("/")
    if not namespace or not name:
        given = bounded(run.options["cronjob"], 80)
        raise BadInput(f"etcd_backup.cronjob is '{given}', which is not namespace/name.", "Write kube-system/backup.")
    jobs, subject = CRON_JOBS.where(namespace=namespace), Ref("CronJob", namespace, name)
    job = next((one for one in cluster.objects(jobs) if (namespace_of(one), name_of(one)) == (namespace, name)), None)
    if job is None and not cluster.covers(jobs, namespace):
        yield Gap(f"The source does not hold the CronJobs of {namespace}.")
    elif job is None:
        remedy = steps("Correct etcd_backup.cronjob:", command(cluster.cli, "get", "cronjobs", "--all-namespaces"))
        yield Finding(
            NO_BACKUP,
            status=FAIL,
            subject=subject,
            message="It does not exist, so no backup of etcd is known.",
            fix=remedy,
        )
    else:
        yield Examined(1)
        now = command(cluster.cli, "create", "job", "-n", namespace, f"--from=cronjob/{name}", "before-upgrade")
        remedy = steps("Run it now, and wait for it to succeed:", now)
        state = "It is suspended, and" if dig(job, "spec.suspend") else "It"
        age = cluster.age(dig(job, "status.lastSuccessfulTime"))
        if age is None and dig(job, "apiVersion") != "batch/v1":
            yield Gap("This release does not record when a CronJob last succeeded.", "Look at its Jobs.")
        elif age is None:
            yield Finding(
                NO_BACKUP,
                status=FAIL,
                subject=subject,
                message=f"{state} has never succeeded, so etcd has no backup.",
                fix=remedy,
            )
        elif age > run.options["max_age_hours"] * 3600:
            yield Finding(
                TOO_OLD,
                status=FAIL,
                subject=subject,
                message=f"{state} last succeeded {duration(age)} ago. {_RISK}",
                fix=remedy,
            )


def _probes(run: Run) -> list[str]:
    if not (path := run.options["path"].rstrip("/")):
        return []
    if not path.startswith("/"):
        raise BadInput(f"host_etcd_backup.path is '{bounded(path, 80)}', which is not an absolute path.")
    return [probes.stat(path), f'[ $S = absent ] || ug_start "etcd backup" find 30 {quote(_FIND)} "$P"']


def _newest_of_all_hosts(observed: Observed) -> Events:
    """One member's backup restores the whole cluster."""
    ages = {host: seen["age"] for host, seen in observed.hosts.items() if seen["age"] is not None}
    host = min(ages, key=ages.__getitem__) if ages else min(observed.hosts)
    seen = observed.hosts[host]
    subject, remedy = Ref.named(seen["path"]), seen["remedy"]
    if not ages:
        yield Finding(
            NO_BACKUP, status=FAIL, subject=subject, message="No host has a backup of etcd there.", fix=remedy
        )
    elif ages[host] > seen["max_age"]:
        message = f"The newest backup of etcd, on {host}, is {duration(ages[host])} old. {_RISK}"
        yield Finding(TOO_OLD, status=FAIL, subject=subject, message=message, fix=remedy)


@host_check(
    codes=[NO_BACKUP, TOO_OLD],
    area=Area.CONTROL_PLANE,
    phases=(PRE,),
    options={"path": Option(str, "", "The folder of etcd's backups, or the file, on one host or more."), **_MAX_AGE},
    probes=_probes,
    located_by=["path"],
    compare=_newest_of_all_hosts,
)
def host_etcd_backup(host: Host, run: Run) -> Events:
    """Some host has a recent backup of etcd in the folder that is named, if one is."""
    if not (path := run.options["path"].rstrip("/")):
        raise NotApplicable("No folder is named.")
    age = None
    if host.exists(path):
        now, _, newest = host.output("etcd backup").text.strip().partition("\n")
        if newest and number_in(newest) is None:
            raise Unreadable(f"{path} could not be searched: {bounded(newest, 200)}", "Run with --become.")
        age = int(now) - int(newest) if newest else None
    yield Examined(1)
    remedy = "Take a snapshot now, with the job that usually does, or with etcdctl snapshot save on a member."
    if host.platform == OPENSHIFT4:
        remedy = steps("On a control-plane node:", command("/usr/local/bin/cluster-backup.sh", path))
    yield Observe({"path": path, "age": age, "max_age": run.options["max_age_hours"] * 3600, "remedy": remedy})
