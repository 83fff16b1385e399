# Every target sets up what it needs in VENV, with only Python 3.11+ and Rust installed.
PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
DEMO := build/demo
RUST_SOURCES := Cargo.toml $(shell find rust -type f)
# Lets cargo and maturin find this Python.
export VIRTUAL_ENV := $(abspath $(VENV))
export PYO3_PYTHON := $(BIN)/python

.PHONY: demo test lint install

demo: install
	"$(BIN)/treeling" train examples/train.conllu -o $(DEMO)/model --force
	"$(BIN)/treeling" parse examples/text.txt --model $(DEMO)/model -o $(DEMO)/text.conllu
	"$(BIN)/treeling" view $(DEMO)/text.conllu
	"$(BIN)/treeling" parse examples/test.conllu --model $(DEMO)/model -o $(DEMO)/test.conllu
	"$(BIN)/treeling" evaluate examples/test.conllu $(DEMO)/test.conllu

test: install
	cargo test --workspace --exclude treeling-python
	"$(BIN)/pytest"

lint: install
	"$(BIN)/ruff" check
	"$(BIN)/ruff" format --check
	cargo fmt --all --check
	cargo clippy --workspace --all-targets -- -D warnings
	"$(BIN)/mypy"
	"$(BIN)/lint-imports"

install: $(VENV)/installed

$(VENV)/installed: pyproject.toml $(RUST_SOURCES)
	test -x "$(BIN)/pip" || $(PYTHON) -m venv "$(VENV)"
	"$(BIN)/pip" install --editable ".[serve,spacy,test,lint]"
	touch $@
