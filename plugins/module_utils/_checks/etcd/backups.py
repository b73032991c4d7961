"""The age of etcd's newest backup, where the operator says how backups are made. It is the only way back."""

from __future__ import annotations

from ..._evidence.script import quote
from ..api import CRON_JOBS, FAIL, OPENSHIFT4, PRE, Area, BadInput, Cluster, Code, Events, Examined, Finding, Fix, Gap
from ..api import Host, NotApplicable, Note, Observe, Observed, Option, Place, Ref, Run, Unreadable, bounded, by_hand
from ..api import cluster_check, command, dig, duration, host_check, name_of, namespace_of, number_in, probes, shell
from ..api import shell_file, verify

NO_BACKUP = Code(
    "no_backup",
    "There is no backup of etcd where one was said to be, so a failed upgrade would have no way back.",
    severity=[FAIL],
    fix="Take a snapshot of etcd now, or correct the option that says where backups are.",
)
TOO_OLD = Code(
    "too_old",
    "The newest backup of etcd is older than max_age_hours, so a restore would lose what has changed since.",
    severity=[FAIL],
    fix="Take a snapshot of etcd now.",
)

_MAX_AGE = {"max_age_hours": Option(float, 24.0, "How old the newest backup may be.")}
_RISK = "If the upgrade damages etcd, all that changed since then is lost."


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
        fix = shell(f"{cluster.cli} get cronjobs --all-namespaces") + by_hand("Correct etcd_backup.cronjob.")
        yield _failure(NO_BACKUP, subject, "It does not exist, so no backup of etcd is known.", fix)
    else:
        yield Examined(1)
        now = command(cluster.cli, "create", "job", "-n", namespace, f"--from=cronjob/{name}")
        done = command(cluster.cli, "wait", "-n", namespace, "--for=condition=Complete", "--timeout=30m")
        fix = shell(f'job="before-upgrade-$(date +%s)" && {now} "$job"', purpose="Run it now.")
        fix += verify(shell(f'{done} "job/$job"'))
        state = "It is suspended, and" if dig(job, "spec.suspend") else "It"
        age = cluster.age(dig(job, "status.lastSuccessfulTime"))
        if age is None and dig(job, "apiVersion") != "batch/v1":
            yield Gap("This release does not record when a CronJob last succeeded.", "Look at its Jobs.")
        elif age is None:
            yield _failure(NO_BACKUP, subject, f"{state} has never succeeded, so etcd has no backup.", fix)
        elif age > run.options["max_age_hours"] * 3600:
            yield _failure(TOO_OLD, subject, f"{state} last succeeded {duration(age)} ago. {_RISK}", fix)


def _failure(code: Code, subject: Ref, message: str, fix: Fix) -> Finding:
    return Finding(code, status=FAIL, subject=subject, message=message, fix=fix)


def _probes(run: Run) -> list[str]:
    if not (path := run.options["path"].rstrip("/")):
        return []
    if not path.startswith("/"):
        raise BadInput(f"host_etcd_backup.path is '{bounded(path, 80)}', which is not an absolute path.")
    find = quote(shell_file(__file__, "backups.sh"))
    return [f'{probes.stat(path)}; [ $S = absent ] || ug_start "backup of etcd" find 30 {find} "$P"']


def _newest_of_all_hosts(observed: Observed) -> Events:
    """One member's backup restores the whole cluster."""
    ages = {host: seen["age"] for host, seen in observed.hosts.items() if seen["age"] is not None}
    host = min(ages, key=ages.__getitem__) if ages else min(observed.hosts)
    seen = observed.hosts[host]
    subject, fix = Ref.named(seen["path"]), Fix.from_record(seen["fix"])
    if not ages:
        yield _failure(NO_BACKUP, subject, "No host has a backup of etcd there.", fix)
    elif ages[host] > seen["max_age"]:
        message = f"The newest backup of etcd, on {host}, is {duration(ages[host])} old. {_RISK}"
        yield _failure(TOO_OLD, subject, message, fix)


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
        now, _, newest = host.output("backup of etcd").text.strip().partition("\n")
        if newest and number_in(newest) is None:
            raise Unreadable(f"{path} could not be searched: {bounded(newest, 200)}", "Run with --become.")
        age = int(now) - int(newest) if newest else None
    yield Examined(1)
    fix = by_hand("Take a snapshot now, with the job that usually does, or with etcdctl snapshot save on a member.")
    if host.platform == OPENSHIFT4:
        fix = shell(command("/usr/local/bin/cluster-backup.sh", path), on=Place.MASTER)
    yield Observe({"path": path, "age": age, "max_age": run.options["max_age_hours"] * 3600, "fix": fix.record()})
