# Each target first sets up whatever it lacks. `make test PYTEST_ARGS='-k faults'` picks tests.
BIN := .venv/bin
C_TESTS := build/c-tests
CORES := $(shell getconf _NPROCESSORS_ONLN)
PYTEST := $(BIN)/pytest --numprocesses $(CORES) --dist worksteal

# `make check` is for use between edits: three minutes on two cores, once the simulators are built.
# It takes the tests that need only Python, the installed C library and the built-in overlays'
# simulators. It leaves out what compiles a design or a C program, runs QEMU, Yosys, nextpnr, Tcl or
# a notebook, or simulates FrodoKEM, which takes seconds an operation.
QUICK_TESTS := tests/api tests/cli tests/energy tests/files tests/release tests/results \
  tests/tuning tests/hls/test_models.py tests/kernels/test_usage.py tests/lib/test_includes.py \
  --ignore=tests/energy/test_model.py --ignore=tests/energy/test_model_thesis.py

.PHONY: demo check test test-full lint format test-c setup clean
.NOTPARALLEL:

demo:
	@scripts/setup.sh demo
	@$(BIN)/pynqkem demo

check: setup
	@scripts/lint.sh --python
	$(PYTEST) -m "not full" -k "not (frodo and (csim or rtl))" $(QUICK_TESTS) $(PYTEST_ARGS)

test: lint test-c
	$(PYTEST) -m "not full" $(PYTEST_ARGS)

test-full: lint test-c
	$(PYTEST) $(PYTEST_ARGS)

lint: setup
	@scripts/lint.sh

format: setup
	@scripts/lint.sh --fix

test-c: setup
	$(BIN)/cmake -S . -B $(C_TESTS) -DPYNQKEM_TESTS=ON --log-level=WARNING
	$(BIN)/cmake --build $(C_TESTS) --parallel $(CORES) -- --quiet
	$(BIN)/ctest --test-dir $(C_TESTS) --parallel $(CORES) --output-on-failure

setup:
	@scripts/setup.sh test

clean:
	rm -rf build dist
