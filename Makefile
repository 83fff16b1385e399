# Every target sets up what it needs in VENV, with only Python 3.11+ and Rust installed.
PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
PARALLEL := --numprocesses auto --maxprocesses 4 --dist loadfile
FUZZ_SECONDS ?= 60
DEMO := build/demo
RUST_SOURCES := Cargo.toml $(shell find rust -name '*.rs' -o -name Cargo.toml | grep -v ^rust/fuzz)
# Lets cargo and maturin find this Python.
export VIRTUAL_ENV := $(abspath $(VENV))
export PYO3_PYTHON := $(BIN)/python

.PHONY: demo test lint install test-installs test-oldest fuzz

demo: $(VENV)/installed
	"$(BIN)/treeling" train examples/train.conllu -o $(DEMO)/model --force
	"$(BIN)/treeling" parse examples/text.txt --model $(DEMO)/model -o $(DEMO)/text.conllu
	"$(BIN)/treeling" view $(DEMO)/text.conllu
	"$(BIN)/treeling" parse examples/test.conllu --model $(DEMO)/model -o $(DEMO)/test.conllu
	"$(BIN)/treeling" evaluate examples/test.conllu $(DEMO)/test.conllu

test: install
	cargo test --workspace --exclude treeling-python
	"$(BIN)/pytest" $(PARALLEL)

lint: install
	"$(BIN)/ruff" check
	"$(BIN)/ruff" format --check
	cargo fmt --all --check
	cargo clippy --workspace --all-targets -- -D warnings
	cargo fmt --manifest-path rust/fuzz/Cargo.toml --check
	cargo clippy --manifest-path rust/fuzz/Cargo.toml --target-dir target --no-default-features -- -D warnings
	"$(BIN)/mypy"
	"$(BIN)/python" .ci/check_stubs.py
	"$(BIN)/lint-imports"

# These two need uv.
test-installs:
	rm -rf dist
	uv build
	.ci/install dist/*.whl
	.ci/install dist/*.tar.gz
	.ci/install "git+file://$(CURDIR)"

test-oldest:
	uv venv --clear build/oldest
	uv pip install --python build/oldest --resolution lowest-direct --editable ".[serve,spacy,test]"
	build/oldest/bin/pytest $(PARALLEL)

# Needs cargo-fuzz. With no sanitizer it runs on stable Rust.
fuzz:
	mkdir -p $(addprefix rust/fuzz/corpus/,conllu scheme)
	cp examples/t* rust/fuzz/corpus/conllu
	cp python/treeling/translit/tables/* rust/fuzz/corpus/scheme
	set -e; for target in conllu scheme bigram; do \
		cargo fuzz run --fuzz-dir rust/fuzz --sanitizer none $$target -- \
			-max_total_time=$(FUZZ_SECONDS) -max_len=600 -timeout=10; \
	done

install: $(VENV)/installed-for-work

$(VENV)/installed: EXTRAS :=
$(VENV)/installed-for-work: EXTRAS := [serve,spacy,test,lint]
$(VENV)/installed $(VENV)/installed-for-work: pyproject.toml $(RUST_SOURCES)
	test -x "$(BIN)/pip" || $(PYTHON) -m venv "$(VENV)"
	"$(BIN)/pip" install --editable ".$(EXTRAS)"
	touch $@ $(VENV)/installed
