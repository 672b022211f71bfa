# Every target sets up what it needs. Only lint and js need Node.
PYTHON ?= python3
BIN := .venv/bin
FLOORS := .venv-floors
NEWEST := .venv-newest
PEERS := .venv-peers
PARALLEL := -n auto --maxprocesses=4 --dist=loadfile
# The tests that lean most on other libraries, and need no browser or large optional package.
QUICK := tests/data tests/core tests/models/linear tests/models/additive tests/analysis/export \
	tests/analysis/forecasting tests/analysis/formula/test_formulas.py \
	tests/analysis/regression tests/widgets/explorers/test_common.py \
	tests/widgets/notebook tests/ipython
BUNDLE := widget.js live.js style.css
NODE := node_modules/.package-lock.json
FIND_CHROMIUM := $(BIN)/python tests/browser/lab.py

.PHONY: demo test floors newest lint js bench docs chromium

demo: .venv/.demo
	$(BIN)/jupyter lab examples/tour.ipynb --ip=127.0.0.1 --ServerApp.root_dir=. \
		$$([ "$$(id -u)" = 0 ] && echo --allow-root) \
		--LabApp.news_url=None --LabApp.extension_manager=readonly \
		--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate $(ARGS)

# Tests that lack Chromium or a Node package are listed as skipped, and fail if CI is set.
test: .venv/.dev chromium
	@if command -v npm >/dev/null; then $(MAKE) -s $(NODE) || true; fi
	$(BIN)/pytest $(PARALLEL) $(ARGS)

# The oldest libraries that pyproject.toml allows, which are Colab's. The page runs in Notebook 6.
floors: $(FLOORS)/.installed
	$(FLOORS)/bin/pytest $(PARALLEL) $(QUICK) $(ARGS)
	$(FLOORS)/bin/pytest tests/browser/test_colab_page.py

# The newest libraries on another Python, as in `make newest PYTHON=python3.15`.
newest:
	$(PYTHON) -m venv --clear $(NEWEST)
	$(NEWEST)/bin/python -m pip install --quiet --disable-pip-version-check --no-compile \
		$$($(PYTHON) scripts/floors.py --tools) ipykernel --editable ".[dask]"
	$(NEWEST)/bin/pytest $(PARALLEL) $(QUICK) $(ARGS)

lint: .venv/.dev $(NODE)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm run --silent lint
	npm run --silent typecheck
	npm run --silent build -- --outdir=build/static
	@for file in $(BUNDLE); do cmp -s build/static/$$file src/mlwidgets/static/$$file \
		|| { echo "src/mlwidgets/static/$$file is stale: run make js"; exit 1; }; done

js: $(NODE)
	npm run --silent build

bench: .venv/.dev $(PEERS)/.installed chromium
	$(BIN)/python -m benchmarks $(ARGS)

docs: .venv/.dev
	$(BIN)/mkdocs build --strict

chromium: .venv/.dev
	@$(FIND_CHROMIUM) \
		|| { [ "$$(id -u)" = 0 ] && apt-get update && apt-get install -y chromium && $(FIND_CHROMIUM); } \
		|| $(BIN)/playwright install chromium \
		|| echo "Chromium could not be installed, so nothing that needs a browser will run."

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.demo .venv/.dev: .venv/.%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable ".[$*]"
	@touch $@

$(FLOORS)/.installed: pyproject.toml scripts/floors.py scripts/colab.txt
	$(PYTHON) -m venv --clear $(FLOORS)
	$(FLOORS)/bin/python scripts/floors.py > $(FLOORS)/requirements.txt
	$(FLOORS)/bin/python -m pip install --quiet --disable-pip-version-check --no-compile \
		--requirement $(FLOORS)/requirements.txt --editable .
	@touch $@

# AutoGluon and statsforecast need an older pandas, so they get an environment of their own.
$(PEERS)/.installed: pyproject.toml
	$(PYTHON) -m venv $(PEERS)
	$(PEERS)/bin/python -m pip install --quiet --disable-pip-version-check --editable ".[bench]"
	@touch $@

$(NODE): package.json package-lock.json
	npm ci --ignore-scripts
