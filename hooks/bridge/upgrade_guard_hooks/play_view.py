"""A host's inventory variables as the upgrader's play sees them.

`hostvars` knows nothing of the play, whose vars and vars_files may complete a login or override it.
"""

from ansible.errors import AnsibleError
from ansible.template import Templar


class PlayView(object):
    def __init__(self, host, hostvars, task):
        manager = task.get_variable_manager()
        self._hostvars = hostvars[host]
        self._in_play = manager.get_vars(play=task._parent._play, host=manager._inventory.get_host(host), task=task)
        self._templar = Templar(loader=task.get_loader(), variables=self._in_play)

    def __iter__(self):
        return iter(self._hostvars)

    def __getitem__(self, name):
        try:
            return self._templar.template({name: self._in_play[name]})[name]
        except (AnsibleError, KeyError):
            return self._hostvars[name]
