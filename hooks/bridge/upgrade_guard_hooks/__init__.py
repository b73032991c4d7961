"""The half of a hook that runs inside the upgrader's Ansible: 2.7 on Python 2.7, or any later one.

It cannot import the collection. All text is the native `str`, which on Python 2 holds UTF-8.
"""
