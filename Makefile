BIN := .venv/bin
# The interpreter that creates .venv. By default, the first one found with the version in .python-version.
PYTHON ?=
# Extras from pyproject.toml, separated by commas. The default adds torch where there is an NVIDIA driver.
EXTRAS ?= $(shell nvidia-smi -L >/dev/null 2>&1 && echo torch)
INSTALLER ?= $(BIN)/python -m pip install
# The `use` extra needs older releases than the pins.
CONSTRAINTS = $(if $(findstring use,$(EXTRAS)),,-c requirements.txt)

.PHONY: run test lint install install-all pin venv

run: install
	$(BIN)/reviewsift app $(if $(PORT),--port $(PORT))

test: install-all
	$(BIN)/pytest $(PYTEST_ARGS)

lint: install-all
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# These run after `venv`, in a second make, because recreating .venv deletes their stamp files.
install: venv
	@$(MAKE) --silent .venv/.installed-with-$(EXTRAS)

install-all: venv
	@$(MAKE) --silent .venv/.installed-all

.venv/.installed-with-$(EXTRAS): requirements.txt pyproject.toml
	$(INSTALLER) $(CONSTRAINTS) -e ".$(if $(EXTRAS),[$(EXTRAS)])"
	touch $@

.venv/.installed-all: requirements.txt pyproject.toml
	$(INSTALLER) -r requirements.txt
	$(INSTALLER) --no-deps -e .
	touch $@

venv:
	@sh scripts/create_venv.sh "$(PYTHON)"

# Keeps the existing pins where they still apply. `make pin UPGRADE=1` moves all of them to the latest releases.
pin: venv
	@test -x $(BIN)/uv || $(BIN)/python -m pip install --quiet uv
	$(BIN)/python scripts/pin_requirements.py $(if $(UPGRADE),--upgrade)
