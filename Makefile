PYTHON ?= python3
VENV ?= .venv
RUN ?= runs/quickstart-$(shell date +%Y%m%d-%H%M%S)
RUN := $(RUN)
BIN := $(VENV)/bin

.PHONY: quickstart test lint bench

quickstart: $(VENV)/.train
	$(BIN)/zombi train --config quickstart --out $(RUN)
	$(BIN)/zombi eval $(RUN)/policy.safetensors random --games 3000
	$(BIN)/zombi eval $(RUN)/policy.safetensors bloc --games 3000

test: $(VENV)/.dev $(VENV)/.node
	@tests/set_up.sh
	PATH="$$PATH:$(abspath $(VENV))/node/node_modules/.bin" OMP_NUM_THREADS=1 $(BIN)/pytest -n auto --maxprocesses 8 --dist loadfile -rs

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

bench: $(VENV)/.train $(VENV)/.peers
	$(BIN)/zombi bench

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; (3, 11) <= sys.version_info < (3, 15) or sys.exit("zombi-env needs Python 3.11 to 3.14: make PYTHON=python3.11 ...")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.node: examples/node/package.json | $(BIN)/pip
	@tests/set_up.sh
	@echo "Installing TypeScript and its schema generator into $(VENV)/node"
	@mkdir -p $(VENV)/node && cp $< $(VENV)/node/
	cd $(VENV)/node && npm install --silent --no-audit --no-fund --ignore-scripts
	@touch $@

# One marker file for each extra that is installed.
$(VENV)/.train $(VENV)/.dev $(VENV)/.peers: $(VENV)/.%: pyproject.toml .ci/constraints.txt | $(BIN)/pip
	@echo "Installing the package and its $* extra into $(VENV)"
	$(BIN)/pip install --quiet --constraint .ci/constraints.txt --editable '.[$*]'
	@touch $@
