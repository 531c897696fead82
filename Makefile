# Colab's Python, where it is installed and can make an environment.
PYTHON ?= $(shell python3.13 -c 'import ensurepip' 2>/dev/null && echo python3.13 || echo python3)
VENV ?= .venv
BIN = $(VENV)/bin
OTHERS = $(abspath $(VENV))/others

# Enough to tell whether another environment gives the same grades.
GRADER_TESTS = tests/data tests/reading/test_backport.py tests/grading/test_versions.py \
	tests/grading/test_rules.py tests/worker/test_plots.py tests/cli/test_commands.py
STUDENT_TESTS = tests/student -k "rehearsal or memory_hog or on_colab or reference_passes and svm"

.PHONY: demo test test-slow test-laptop test-versions test-windows lint bench

demo: $(VENV)/installed
	$(BIN)/autograder demo

test: $(VENV)/developing
	$(BIN)/pytest -n 2 -m "not slow"

test-slow: $(VENV)/developing
	$(BIN)/pytest -n 2 -m slow --ignore tests/student

# Each of these runs in a new environment: see docs/versions.md.
test-laptop: environment-laptop
	STUDENT_PYTHON=$(OTHERS)/laptop/bin/python $(BIN)/pytest -n 2 tests/student

test-versions: test-grader-lowest test-grader-newest test-student-colab test-student-newest-laptop

test-windows: test-student-windows

test-grader-%: environment-%
	$(OTHERS)/$*/bin/pytest -n 2 -m "not slow" $(GRADER_TESTS)

test-student-%: environment-%
	STUDENT_PYTHON=$(OTHERS)/$*/bin/python $(BIN)/pytest -n 2 $(STUDENT_TESTS)

.PRECIOUS: environment-%
environment-%: $(VENV)/developing
	PATH="$(abspath $(BIN)):$$PATH" tests/environments/build $* $(OTHERS)/$*

lint: $(VENV)/developing
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: $(VENV)/developing
	$(BIN)/python -m benchmarks

$(VENV)/installed: pyproject.toml
	test -x $(BIN)/pip || $(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/developing: $(VENV)/installed
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@
