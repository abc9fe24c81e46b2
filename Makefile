PYTHON ?= python3
# PyPI's torch for Linux brings gigabytes of CUDA. Wheels that pip is already pointed at will do.
TORCH_INDEX ?= $(if $(PIP_FIND_LINKS),,--index-url https://download.pytorch.org/whl/cpu)
BIN := .venv/bin
ENGINE := .venv/.engine
READY := .venv/.ready

.PHONY: setup demo lab test lint lessons pytest

setup: $(READY)

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet $(PIP_OPTIONS) -c constraints.txt $(TORCH_INDEX) --no-deps torch
ifdef WITH_UV # which is far quicker, but reads none of pip's settings
	$(BIN)/python -m pip install --quiet uv
	$(BIN)/uv pip install --quiet --python .venv -c constraints.txt -e '.[dev]'
else
	$(BIN)/python -m pip install --quiet $(PIP_OPTIONS) -c constraints.txt -e '.[dev]'
endif
	touch $@ $(ENGINE)

# The demo needs neither torch nor the tools for development.
$(ENGINE): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet $(PIP_OPTIONS) -c constraints.txt -e .
	touch $@

# perclib overwrites nothing, so a second demo goes into demo-2, and so on.
demo: $(ENGINE)
	@folder=demo; n=1; while [ -e $$folder ]; do n=$$((n + 1)); folder=demo-$$n; done; \
	$(BIN)/perclib demo $$folder

# As from a zip: a lesson that has changed in release/ is merged into your copy in my-work/.
lab: $(READY)
	@$(BIN)/python -m perclib.authoring.pack.releases my-work
	cd my-work && PATH="$(CURDIR)/$(BIN):$$PATH" ../$(BIN)/python -m perckit.start $(LAB_OPTIONS)

test: export OMP_NUM_THREADS = 1
test: lint lessons pytest

pytest: $(READY)
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder \
	--nbval solutions tests

lint: $(READY)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

# The audit comes first, since the build and the tests use the keys that it stores.
lessons: $(READY)
	$(BIN)/perclib audit
	$(BIN)/perclib build --check
