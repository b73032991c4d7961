"""The ways in which a check can be left without an answer."""

from __future__ import annotations

from .fixes import Fix, as_fix

OUT_OF_MEMORY = (
    "The machine that runs the checks ran out of memory. "
    "Give the job more, lower Ansible's forks, or select fewer checks with upgrade_guard_only."
)


class GuardError(Exception):
    """A problem that is shown to the operator as it stands, with no traceback."""

    def __init__(self, message: str, fix: Fix | str = "") -> None:
        super().__init__(message)
        self.message = message
        self.fix = as_fix(fix)

    def __str__(self) -> str:
        return f"{self.message} {self.fix}".strip()


class BadInput(GuardError):
    """An option is wrong. The task fails, whatever `fail_on` says."""


class Unreadable(GuardError):
    """Evidence that should be there could not be read: status `error`."""

    def __init__(self, message: str, fix: Fix | str = "", *, transient: bool = False, denied: bool = False) -> None:
        super().__init__(message, fix)
        # Whether the fault may clear by itself, so that a wait should go on.
        self.transient = transient
        # Whether the login lacks the right to read it.
        self.denied = denied


class NotCarried(GuardError):
    """This source does not hold the evidence: status `unknown`."""


class NotPermitted(NotCarried):
    """The login may not read evidence that is not `required`: status `unknown`."""


class NotEnabled(NotCarried):
    """The evidence is read only on request, and there was none. That is noted, and changes no status."""


class NotApplicable(GuardError):
    """The check has nothing to say here: status `skip`."""
