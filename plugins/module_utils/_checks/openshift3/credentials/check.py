"""The check sysconfig_credentials."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from ...._evidence.installers.openshift import (
    MASTER_ENV,
    NODE_SYSCONFIGS,
    RESTART_MASTER,
    edit_by_hand,
    restart_units,
    upgrade_playbook,
)
from ...._formats.fingerprints import fingerprints, is_record, new_salt
from ...api import CURRENT, FAIL, MASTER, NODE, OPENSHIFT3, PRE, Area, Events, Examined, Finding, Fix, Gap, Host, Json
from ...api import Moment, NotApplicable, Note, Observe, Option, Part, Ref, Run, Unreadable, by_hand, dig, host_check
from ...common.openshift.openshift_ansible import is_310_or_later, is_before_310
from . import codes
from .compare import Current, Reference, baseline_reference, differences, file_reference, witnesses
from .environment import SysconfigFiles, named, read_sysconfig, split_vital, sysconfig_probes
from .forecast import forecast
from .master_env import MasterEnv, copy_lines, read_master_env, syntax_faults

# Each costs a slow hash. Real files have fewer than ten.
MAX_REMEMBERED = 40
_RUN_PRE = "Run pre_upgrade before the next upgrade. For this one, compare the values with your own records."
_IN_INVENTORY = (
    "Put it in the inventory too, in openshift_no_proxy, openshift_http_proxy or openshift_https_proxy: "
    "every upgrade rewrites these lines from there."
)
_IF_MEANT = "If the change was meant, add the key to ignore_keys."


@host_check(
    codes=[
        codes.ONLY_IN_CONTROLLERS,
        codes.FILES_DISAGREE,
        codes.WILL_BE_MANGLED,
        codes.WILL_ABORT,
        codes.CONVERSION_FAILS,
        codes.MASTER_ENV_EXISTS,
        codes.NO_MASTER_ENV,
        codes.MASTER_ENV_ABORTS,
        codes.CARRIAGE_RETURN,
        codes.CREDENTIALS_MISSING,
        codes.CREDENTIALS_DIFFER,
        codes.CREDENTIALS_ADDED,
        codes.NO_PROXY_CHANGED,
        codes.SETTINGS_DIFFER,
    ],
    area=Area.CONTROL_PLANE,
    platforms=[OPENSHIFT3],
    roles=[MASTER, NODE],
    options={
        "sysconfig": Option(list, (), "The old -api and -controllers files, told apart by name. By default, found."),
        "master_env": Option(str, MASTER_ENV, "The environment file of the control-plane pods."),
        "ignore_keys": Option(list, (), "Keys that may change, such as a credential that you rotated. Globs work."),
    },
    located_by=["sysconfig", "master_env"],
    remember=True,
    probes=sysconfig_probes,
    moments=[Moment.BEFORE_MASTER, Moment.MASTER_DOWN, Moment.AFTER_MASTER, Moment.AFTER_NODE],
)
def sysconfig_credentials(host: Host, run: Run) -> Events:
    """Cloud credentials and proxy settings survive the upgrade, above all the move to master.env in 3.10."""
    files, env = read_sysconfig(host, run), read_master_env(host, run)
    is_master = bool(MASTER in host.roles or env or files.in_use or not (host.roles or files.node))
    if run.phase == PRE:
        yield from _before(host, run, files, env, is_master)
        return
    node_record = _recorded(run, "node")
    if is_master:
        yield from _of_control_plane(host, _master_after(host, run, files, env))
    elif not node_record:
        raise NotApplicable("A node's sysconfig file is compared only with the baseline, which has no record of it.")
    if node_record:
        yield from _node_after(host, run, files, node_record)


def _of_control_plane(host: Host, events: Events) -> Events:
    affects = {Ref.node(host.name), Ref.part(Part.CONTROLLER_MANAGER), Ref.part(Part.SCHEDULER)}
    return (replace(event, affects=affects) if isinstance(event, Finding) else event for event in events)


def _before(host: Host, run: Run, files: SysconfigFiles, env: MasterEnv | None, is_master: bool) -> Events:
    yield Examined(len([file for file in (*files.in_use, files.node, env) if file]))
    in_use = {"node": files.node.variables} if files.node else {}
    source = "sysconfig"
    if env and (is_310_or_later(host.version) or not files.in_use):
        yield from _of_control_plane(host, syntax_faults(host, env))
        if env.sourced.stop and env.sourced.stop.fatal:
            # Half a file must not replace a good record.
            return
        in_use["master"], source = env.variables, "master.env"
    elif files.in_use:
        in_use["master"] = files.master_variables
        if run.options["sysconfig"] and not files.api:
            yield Gap("The sysconfig option names no -api file, which is the one that is converted.", "Add it.")
        elif not is_before_310(run.target):
            yield from forecast(host, run, files, env)
    elif is_master and (files.backup or is_310_or_later(host.version)):
        yield _no_master_env(host, run, files)
    elif is_master or not files.node:
        yield Gap("None of OpenShift's files is in /etc/sysconfig.", "Name the files in the sysconfig option.")
    salt = new_salt()
    records = {role: fingerprints(_most_vital(variables), salt) for role, variables in in_use.items()}
    if any(len(variables) > MAX_REMEMBERED for variables in in_use.values()):
        yield Gap(f"The baseline takes only {MAX_REMEMBERED} keys of a file.", "Add the others to ignore_keys.")
    if records:
        yield Observe({"source": source, **records})


def _master_after(host: Host, run: Run, files: SysconfigFiles, env: MasterEnv | None) -> Events:
    record = _recorded(run, "master")
    if files.in_use and is_before_310(run.target) and not is_310_or_later(host.version):
        yield from _old_master_after(host, run, files, record)
        return
    yield Examined(1)
    if env is None:
        yield _no_master_env(host, run, files)
        return
    yield from syntax_faults(host, env)
    if env.sourced.stop:
        return
    references = _master_references(run, files, record)
    whole = bool(record or files.controllers or (files.api and run.options["sysconfig"]))
    restore = partial(_restore, env, references, files, run)
    current = Current(
        host.subject(env.path), env.path, env.variables, "The API and controllers pods", restore, env.computed
    )
    yield from differences(current, references, whole)
    if not whole and references:
        only = references[0].name
        yield Gap(f"There is no baseline, and only {only} is left: -controllers may have held other values.", _RUN_PRE)
    elif not whole:
        yield Gap(f"There is no baseline, and no old sysconfig file is left to compare {env.path} with.", _RUN_PRE)


def _master_references(run: Run, files: SysconfigFiles, record: Json | None) -> list[Reference]:
    """The best witness first."""
    baseline = [baseline_reference(record, run)] if record else []
    if record and dig(run.before, "source") == "master.env":
        # Any sysconfig file was a leftover before this upgrade began.
        return baseline
    controllers = [file_reference(files.controllers)] if files.controllers else []
    api = files.api or files.backup
    return [*controllers, *baseline, *([file_reference(api)] if api else [])]


def _restore(
    env: MasterEnv, references: Sequence[Reference], files: SysconfigFiles, run: Run, keys: Sequence[str]
) -> Fix:
    witness = witnesses(references)
    for file in filter(None, (files.controllers, files.api, files.backup)):
        if not any(key in witness[key].changed(file.variables) for key in keys):
            edit = f"write the value that {file.path} has for {named(keys)}, in single quotes."
            return copy_lines(env, file, keys, run) or edit_by_hand(env.path, edit)
    find = by_hand(f"No file here has the old value of {named(keys)}: take it from another master or your own records.")
    return find + edit_by_hand(env.path, "write it as KEY='value'.") + by_hand(_IF_MEANT)


def _old_master_after(host: Host, run: Run, files: SysconfigFiles, record: Json | None) -> Events:
    """An upgrade that stays below 3.10 keeps the sysconfig files."""
    yield Examined(len(files.in_use))
    path = files.in_use[-1].path
    if record:
        restart = restart_units(*(file.path for file in files.in_use))
        current = _edited_by_hand(host, path, files.master_variables, "The API and the controllers", restart)
        yield from differences(current, [baseline_reference(record, run)], whole=True)
    elif run.target_origin == CURRENT and not run.diagnosing:
        message = f"The master runs {host.version}, and neither a target nor a baseline says whether it should."
        yield Gap(message, "Set upgrade_guard_target_version, in quotes, or run pre_upgrade before the upgrade.")
    else:
        yield Note(f"{run.target} still reads {path}, and there is no baseline to compare it with.")


def _node_after(host: Host, run: Run, files: SysconfigFiles, record: Json) -> Events:
    yield Examined(1)
    path, variables = (files.node.path, files.node.variables) if files.node else (NODE_SYSCONFIGS[0], {})
    current = _edited_by_hand(host, path, variables, "The kubelet", restart_units(path))
    for event in differences(current, [baseline_reference(record, run)], whole=True):
        # A node's file is not read by the control plane on the same host.
        yield replace(event, affects={event.subject}) if isinstance(event, Finding) else event


def _edited_by_hand(host: Host, path: str, variables: Mapping[str, str], users: str, restart: str) -> Current:
    def fix(keys: Sequence[str]) -> Fix:
        lasting = _IN_INVENTORY if any(key.upper().endswith("_PROXY") for key in keys) else ""
        edit = f"put back what {named(keys)} had before."
        # A file that is gone has nothing to back up.
        if host.file(path) is None:
            return by_hand(f"Copy {path} from a node of the same group, and {edit} Then run: {restart}")
        return edit_by_hand(path, edit, restart) + by_hand(f"{lasting} {_IF_MEANT}".lstrip())

    return Current(host.subject(path), path, variables, users, fix)


def _no_master_env(host: Host, run: Run, files: SysconfigFiles) -> Finding:
    path = run.options["master_env"]
    if files.in_use:
        message = (
            f"There is no {path}, and {files.in_use[0].path} is still in place: "
            f"the upgrade to {run.target or '3.10'} has not converted this master."
        )
        fix = upgrade_playbook(run.target, masters=True, purpose="See that the upgrade finishes on this master.")
    else:
        message = f"There is no {path}, so the API and controllers pods have no cloud credentials or proxy settings."
        source = f"{files.backup.path}, another master" if files.backup else "another master"
        fix = by_hand(
            f"Create {path} with mode 600, with a line KEY='value' for each value of {source} or your own records. "
            f"Then run: {RESTART_MASTER}"
        )
    return Finding(codes.NO_MASTER_ENV, status=FAIL, subject=host.subject(path), message=message, fix=fix)


def _recorded(run: Run, role: str) -> Json | None:
    record = dig(run.before, role)
    if record is not None and not is_record(record):
        raise Unreadable(
            f"The baseline's hashes of this {role}'s environment are damaged, or from another release of the checks.",
            "Restore the baseline from a copy, or move it away to check without one.",
        )
    return record


def _most_vital(variables: Mapping[str, str]) -> dict[str, str]:
    vital, others = split_vital(variables)
    return {key: variables[key] for key in [*vital, *others][:MAX_REMEMBERED]}
