PYTHON ?= python3
# For example: make test PYTEST_ARGS=tests/unit
PYTEST_ARGS ?=
# For example: make bench BENCH_ARGS="hosts --runs 1"
BENCH_ARGS ?=

COLLECTION := .cache/collections/ansible_collections/upgrade_guard/cluster
LINKS := $(addprefix $(COLLECTION)/,galaxy.yml meta plugins roles playbooks hooks)
SCRIPTS := $(wildcard scripts/*.py benchmarks/*.py)
# Only CI runs every tier, and so produces every code.
EVERY_CODE := $(if $(filter true,$(CI)),--every-code)

export PATH := $(CURDIR)/.venv/bin:$(PATH)
export ANSIBLE_COLLECTIONS_PATH := $(CURDIR)/.cache/collections
# ansible-core prints this on every start beside a recent cryptography.
export PYTHONWARNINGS := ignore:DSA is deprecated

.PHONY: demo test bench lint lab setup collection

demo: .venv/.requirements collection
	@examples/demo/run

# The unit tests need no lab.
test: lint $(if $(filter tests/unit%,$(firstword $(PYTEST_ARGS))),,lab)
	.venv/bin/pytest -n 3 --dist loadscope --no-loadscope-reorder $(or $(PYTEST_ARGS),$(EVERY_CODE))

bench: lab
	.venv/bin/python -m benchmarks $(BENCH_ARGS)

lint: setup
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy -p plugins
	$(if $(SCRIPTS),.venv/bin/mypy $(SCRIPTS))
	.venv/bin/ansible-lint

lab: setup
	@scripts/lab

setup: .venv/.requirements-dev collection

.venv/bin/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 10) and "Needs Python 3.10 or later: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/.requirements .venv/.requirements-dev: .venv/.%: %.txt requirements.txt | .venv/bin/pip
	.venv/bin/pip install --quiet --disable-pip-version-check -r $<
	@touch $@

# Ansible finds a collection only under this path. One link to the whole checkout would be a loop.
collection:
	@mkdir -p $(COLLECTION)
	@for link in $(LINKS); do test -L $$link || ln -s ../../../../../$${link##*/} $$link; done
