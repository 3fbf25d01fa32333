# Each target first sets up whatever it lacks. `make test PYTEST_ARGS='-k faults'` picks tests.
BIN := .venv/bin
C_TESTS := build/c-tests
PYTEST = $(BIN)/pytest --numprocesses 2 --dist worksteal $(PYTEST_ARGS)

.PHONY: demo test test-full lint format test-c setup clean
.NOTPARALLEL:

demo:
	@scripts/setup.sh demo
	@$(BIN)/pynqkem demo

test: lint test-c
	$(PYTEST) -m "not full"

test-full: lint test-c
	$(PYTEST)

lint: setup
	@scripts/lint.sh

format: setup
	@scripts/lint.sh --fix

test-c: setup
	$(BIN)/cmake -S . -B $(C_TESTS) -DPYNQKEM_TESTS=ON --log-level=WARNING
	$(BIN)/cmake --build $(C_TESTS) --parallel 2 -- --quiet
	$(BIN)/ctest --test-dir $(C_TESTS) --parallel 2 --output-on-failure

setup:
	@scripts/setup.sh test

clean:
	rm -rf build dist
