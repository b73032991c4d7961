"""The variables that only the hooks read, without their prefix."""

from __future__ import annotations

HOOK_VARIABLES: tuple[str, ...] = ("ansible_playbook", "hook_name", "hook_wait_timeout", "node")
