"""Remedies that are still text."""

from __future__ import annotations


def steps(advice: str, *commands: str) -> str:
    """Advice as a comment, and the commands that follow it. Advice alone stays plain text."""
    if not any(commands):
        return advice
    return "\n".join([f"# {' '.join(advice.split())}", *filter(None, commands)])
