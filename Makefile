# See docs/building.md.

PRESET ?= release
PREFIX ?= /usr/local
JOBS ?= $(shell scripts/jobs.sh)
CMAKE_ARGS ?=
BENCH_ARGS ?=

ifeq ($(shell nvidia-smi -L >/dev/null 2>&1 && echo found),found)
configure: export CUDAARCHS ?= native
endif

BUILD := build/$(PRESET)
BIN := .venv/bin
# The package test installs from here.
export SHARDBOOST_BUILD := $(abspath $(BUILD))
COMPILE := cmake --build $(BUILD) --parallel $(JOBS) --target
CTEST := ctest --test-dir $(BUILD) --parallel $(JOBS) --output-on-failure --no-tests=error --tests-regex
SITE_PACKAGES = $(shell $(BIN)/python -c "import sysconfig; print(sysconfig.get_path('platlib'))")

.PHONY: all configure demo test test-cpu test-gpu build-tests wheel test-wheel bench lint format install clean
.NOTPARALLEL:

all: configure
	$(COMPILE) shardboost_cli shardboost_python
	@cmake --install $(BUILD) --component command --prefix .venv >/dev/null
	@cmake --install $(BUILD) --component python --prefix "$(SITE_PACKAGES)" >/dev/null

demo: all
	$(BIN)/shardboost cv data/diamonds.csv.gz --target price --out build/demo
	@echo "Open build/demo/report.html in a browser."

test: test-cpu
	@if $(BIN)/shardboost devices | grep -q '^cuda:'; then $(MAKE) test-gpu; \
	else echo "No usable GPU: the GPU tests were left out."; fi

test-cpu: build-tests
	$(CTEST) cpu
	$(BIN)/pytest -m "not gpu"

test-gpu: build-tests
	$(CTEST) gpu
	$(BIN)/pytest -m gpu

build-tests: all .venv/test.installed
	$(COMPILE) shardboost_tests

# For other machines, so with no MPI module: it would fit only this machine's MPI.
wheel: .venv/wheel.installed
	rm -rf build/wheel dist/shardboost-*.whl
	CMAKE_ARGS="$(CMAKE_ARGS)" CMAKE_BUILD_PARALLEL_LEVEL=$(JOBS) $(BIN)/pip wheel . --wheel-dir dist \
	  --no-deps --no-build-isolation -C build-dir=build/wheel \
	  -C cmake.define.CMAKE_DISABLE_FIND_PACKAGE_MPI=ON

test-wheel: wheel .venv/test.installed
	$(BIN)/pytest tests/package/check_wheel.py

bench: all .venv/bench.installed
	$(BIN)/python bench/run.py $(BENCH_ARGS)

# mypy reads the types of the packages that the examples import.
lint: .venv/build.installed .venv/lint.installed .venv/test.installed
	scripts/lint.sh check $(JOBS)

format: .venv/lint.installed
	scripts/lint.sh format

install: configure
	$(COMPILE) shardboost_cli
	cmake --install $(BUILD) --component library --prefix "$(PREFIX)"
	cmake --install $(BUILD) --component command --prefix "$(PREFIX)"

clean:
	rm -rf build

configure: .venv/build.installed
	@cmake --preset $(PRESET) $(CMAKE_ARGS)

# Installs a dependency group of pyproject.toml.
.venv/%.installed: pyproject.toml scripts/setup.sh
	scripts/setup.sh $*
	@touch $@
