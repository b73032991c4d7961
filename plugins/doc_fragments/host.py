# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  root:
    description: A folder that stands for the root of the host's file system, such as an unpacked sosreport or a mounted
      C(/host).
    type: str
    default: /
  baseline:
    description: The path of the baseline on the controller. It is only read.
    type: path
notes:
  - Most of the files are readable only by root, so use C(become).
  - An unreachable host is a finding with the status V(error).
"""
