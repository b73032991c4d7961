---
# `faults` maps a host to its fault. `expected` is every finding that fails, as HOST CODE.
- name: Cause a fault and diagnose it
  hosts: all
  gather_facts: false
  vars:
    upgrade_guard_report_dir: "{{ lab_folder }}/{{ case }}"
    upgrade_guard_fail_on: []
  tasks:
    - name: Cause the faults of {{ case }}
      ansible.builtin.raw: /scenario/lab {{ faults[inventory_hostname] }}
      when: inventory_hostname in faults
      changed_when: true

    - name: Diagnose
      ansible.builtin.include_role:
        name: upgrade_guard.cluster.bootstrap

    - name: Compare the report with what is expected
      run_once: true # noqa: run-once[task]
      vars:
        report: "{{ lookup('file', upgrade_guard_report_dir ~ '/bootstrap.json') | from_json }}"
        failing: "{{ report.findings | selectattr('status', 'in', ['fail', 'error', 'warn']) }}"
        found: "{{ failing | map(attribute='host') | zip(failing | map(attribute='code')) | map('join', ' ') }}"
      ansible.builtin.assert:
        that: found | sort == expected | sort
        fail_msg: "Found: {{ failing | to_json }}"

    - name: Mend the faults of {{ case }}
      ansible.builtin.raw: /scenario/lab mend_{{ faults[inventory_hostname] }}
      when: inventory_hostname in faults and case != 'member_down'
      changed_when: true
