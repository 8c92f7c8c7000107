# A thin front to CMake. On Debian and Ubuntu each target first installs what it lacks.

BUILD ?= build
PREFIX ?= /usr/local
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
CMAKE_FLAGS ?=

BUILD_PACKAGES = gcc g++ libc6-dev cmake pkg-config ocl-icd-opencl-dev libxxhash-dev libjansson-dev \
                 libffi-dev
TEST_PACKAGES = opencl-device libcmocka-dev libblas-dev python3 clang-19 libclc-15
PEER_PACKAGES = opencl-device libclblast1 libopenblas0-pthread
LINT_PACKAGES = clang-format clang-tidy python3-venv git

# $(1): further packages; $(2): further CMake options
define configure
scripts/install-packages $(BUILD_PACKAGES) $(1)
cmake -S . -B $(BUILD) $(2) $(CMAKE_FLAGS)
endef
compile = cmake --build $(BUILD) -j $(JOBS)

.PHONY: all demo test conformance bench-drop-ins lint install clean
MAKEFLAGS += --no-print-directory

all:
	$(call configure,,-DBUILD_TESTING=OFF)
	$(compile)

demo:
	$(call configure,$(PEER_PACKAGES),-DBUILD_TESTING=OFF)
	$(compile)
	$(BUILD)/anyblas bench --quick

test:
	$(call configure,$(TEST_PACKAGES) $(PEER_PACKAGES),-DBUILD_TESTING=ON)
	$(compile)
	ctest --test-dir $(BUILD) -j $(JOBS) --output-on-failure

# Other projects' test suites on the drop-ins. CONFORMANCE_FLAGS=--help lists the choices.
conformance:
	$(call configure,opencl-device python3)
	$(compile) --target anyblas_cli compat_clblast compat_netlib
	python3 -B compat/conformance/run_suites.py $(BUILD) --jobs $(JOBS) $(CONFORMANCE_FLAGS)

# What the drop-ins cost beside native calls, and libblas.so.3 beside OpenBLAS alone.
LARGEST ?= 8192
host_pointers = ANYBLAS_HOST_BLAS=libopenblas.so.0 $(BUILD)/bench_host_pointers
bench-drop-ins:
	$(call configure,opencl-device libopenblas0-pthread)
	$(compile) --target bench_call_overhead bench_host_pointers
	$(BUILD)/bench_call_overhead
	ANYBLAS_OFFLOAD=always $(host_pointers) sgemm,dgemm $(LARGEST)
	ANYBLAS_OFFLOAD=auto $(host_pointers) sgemm,dgemm,dsyrk,dtrsm,dgemv,daxpy \
	  $(LARGEST) 1024 512 256 128 64 32 16 4

lint:
	$(call configure,$(TEST_PACKAGES) $(LINT_PACKAGES),-DBUILD_TESTING=ON)
	scripts/lint $(BUILD) $(JOBS)

install: all
	cmake --install $(BUILD) --prefix $(PREFIX)

clean:
	rm -rf $(BUILD)
