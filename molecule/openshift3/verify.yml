---
- name: Read the reports
  hosts: masters
  gather_facts: false
  tasks:
    - name: See the expected findings, no others, and no secret
      ansible.builtin.assert:
        that:
          - report.findings | map(attribute='id') | sort == expected[item] | sort
          - report.verdict == ('fail' if expected[item] else 'pass')
          - report.checks | selectattr('host') | selectattr('examined') | list | length == 4
          - report.blocked == (item == 'post_upgrade' and expected[item] | length > 0)
          - "'fake-secret' not in report | to_json"
      vars:
        report: "{{ lookup('file', upgrade_guard_report_dir ~ '/' ~ item ~ '.json') | from_json }}"
      loop: [pre_upgrade, post_upgrade]
