SHELL := bash
PYTHON ?= python3
QGIS_VERSION ?= 3.44
SHARED ?= ../shared

VERSION := $(shell sed -n 's/^version=//p' metadata.txt)
BIN := .venv/bin
WITH_QGIS := scripts/with-qgis
# A clone may have any name, and both QGIS and mypy want the package under its own.
LINK := .build/plugins/floorgraph
ENGINE := .venv/floorgraph-installed
TOOLS := .venv/tools-installed
QGIS := .build/qgis-ready
QGIS_TESTS := .build/qgis-tests/ready

.PHONY: demo test test-engine test-qgis setup process lint bench zip reference strings

demo: setup
	rm -f out/sample.gpkg
	$(WITH_QGIS) qgis_process run floorgraph:digitize -- INPUT=resources/sample.png OUTPUT=out/sample.gpkg
	$(WITH_QGIS) python3 scripts/draw_result.py out/sample.gpkg out/sample.png
	@echo "Open out/sample.gpkg in QGIS, or look at out/sample.png."

test: test-engine test-qgis

test-engine: $(TOOLS)
	$(BIN)/pytest tests/engine $(ARGS)

test-qgis: setup $(QGIS_TESTS)
	PYTHONPATH=$(CURDIR)/.build/plugins $(WITH_QGIS) .build/qgis-tests/bin/python -m pytest tests/qgis $(ARGS)

setup: $(ENGINE) $(QGIS)

process: setup
	@$(WITH_QGIS) qgis_process $(ARGS)

lint: $(TOOLS) $(LINK)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	cd .build/plugins && ../../$(BIN)/mypy --config-file ../../pyproject.toml floorgraph/*.py floorgraph/{core,processing_provider,ui}
	cd .build/plugins && ../../$(BIN)/lint-imports ../../pyproject.toml --no-cache
	$(BIN)/bandit --quiet --recursive *.py core processing_provider ui

bench: setup $(TOOLS)
	$(BIN)/python -m benchmarks $(SHARED) $(ARGS)

zip:
	mkdir -p dist
	git archive --prefix=floorgraph/ --output=dist/floorgraph-$(VERSION).zip HEAD

strings: $(ENGINE)
	$(BIN)/python scripts/write_strings.py out/floorgraph.ts

reference: $(ENGINE)
	$(BIN)/python scripts/write_reference.py docs/algorithms.md

$(LINK):
	mkdir -p $(@D)
	ln -sfn ../.. $@

$(ENGINE): resources/requirements.txt resources/requirements-variants.txt | $(LINK)
	cd .build/plugins && $(PYTHON) -m floorgraph.core.app.environment $(CURDIR)/.venv
	$(BIN)/pip install --quiet --no-deps --editable .
	touch $@

$(TOOLS): requirements-dev.txt $(ENGINE)
	$(BIN)/pip install --quiet -r requirements-dev.txt
	touch $@

$(QGIS): | $(LINK)
	scripts/install-qgis $(or $(QGIS_ENV),$(CURDIR)/.qgis) $(QGIS_VERSION)
	rm -rf .build/profile
	$(WITH_QGIS) qgis_process plugins enable floorgraph > /dev/null
	touch $@

# QGIS's own Python with pytest, and none of the engine's packages.
$(QGIS_TESTS): | $(QGIS)
	$(WITH_QGIS) python3 -m venv --clear --system-site-packages $(@D)
	$(@D)/bin/pip install --quiet pytest==9.1.1 pytest-qgis==5.0.2
	touch $@
