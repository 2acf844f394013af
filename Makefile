# Each target makes its own environment in .venv, with the versions in constraints.txt.
PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable

.PHONY: demo test test-slow

demo: .venv/core
	$(BIN)/python train.py +experiment=demo run_dir=runs/demo
	echo 勞心者治人 | $(BIN)/ud-research parse runs/demo --format tree

test: .venv/extras
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy
	$(BIN)/pytest -n 2 --dist loadfile

test-slow: .venv/extras
	$(BIN)/pytest -m slow -s

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/core: setup.cfg constraints.txt | $(BIN)/python
	$(INSTALL) .
	touch $@

.venv/extras: setup.cfg constraints.txt | $(BIN)/python
	$(INSTALL) '.[japanese,serve,spacy,wandb,sweeps,test]'
	touch $@ .venv/core
