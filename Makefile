# Short names for CMake's commands.
#
#   make            the libraries and the command, in build/
#   make demo       solves a Poisson problem through cuFFT's interface
#   make test       installs what the tests need, or names it, and runs them
#   make sweep      the long accuracy sweep on this machine's default device
#   make lint       formatters, linters, and the direction of includes
#   make sanitize   the tests under ASan and UBSan, or with SANITIZE=thread under TSan
#   make fuzz       each fuzzer for FUZZ_SECONDS
#   make wheel      a manylinux wheel, in build/dist
#   make windows    the DLLs and the command, in build-windows64; BITS=32 gives the CPU's alone
#   make windows-zip, windows-wheel   those as packages, in build/dist
#   make windows-test                 tests those packages under Wine

BUILD ?= build
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
CMAKE_FLAGS ?=
SANITIZE ?= address
FUZZ_SECONDS ?= 30
BITS ?= 64
SWEEP ?= lengths 1 10000 random 5000 fused 2000 samples 200 2^14 2^24

TEST_PACKAGES = libcmocka-dev libfftw3-dev libfftw3-mpi-dev locales g++ libopenmpi-dev openmpi-bin
LINT_PACKAGES = clang-format clang-tidy shellcheck
WINDOWS_PACKAGES = gcc-mingw-w64-$(if $(filter 32,$(BITS)),i686,x86-64)-win32 llvm
WINE_PACKAGES = wine wine64 clang lld fp-compiler fpc-source mono-mcs $(if $(filter 32,$(BITS)),patchelf)

MAKEFLAGS += --no-print-directory
configure = cmake -S . -B $(1) --log-level=WARNING $(CMAKE_FLAGS)
compile = cmake --build $(1) -j $(JOBS)
check = cd $(1) && ctest -j $(JOBS) --output-on-failure --no-tests=error

.PHONY: all demo test sweep lint sanitize fuzz clean test-packages
.PHONY: wheel windows windows-zip windows-wheel windows-test

all:
	$(call configure,$(BUILD))
	$(call compile,$(BUILD))

demo:
	$(call configure,$(BUILD))
	$(call compile,$(BUILD)) --target demo

test-packages:
	@tools/install-packages $(TEST_PACKAGES)

test: test-packages
	$(call configure,$(BUILD)) -DWINGBEAT_TESTS=ON
	$(call compile,$(BUILD))
	$(call check,$(BUILD))

sweep: test-packages
	$(call configure,$(BUILD)) -DWINGBEAT_TESTS=ON
	$(call compile,$(BUILD)) --target wingbeat_sweep
	$(BUILD)/tests/wingbeat_sweep --jobs $(JOBS) $(SWEEP)

lint:
	@tools/install-packages $(TEST_PACKAGES) $(LINT_PACKAGES)
	$(call configure,$(BUILD)) -DWINGBEAT_TESTS=ON
	tools/lint $(BUILD) $(JOBS)

# Tests labelled `foreign` load the libraries into programs that were built without a sanitizer.
sanitize: test-packages
	$(call configure,$(BUILD)-$(SANITIZE)) -DWINGBEAT_TESTS=ON -DWINGBEAT_SANITIZE=$(SANITIZE)
	$(call compile,$(BUILD)-$(SANITIZE))
	$(call check,$(BUILD)-$(SANITIZE)) -LE 'foreign|unsanitized' $(if $(filter thread,$(SANITIZE)),-L threads)

fuzz: test-packages
	CC=clang $(call configure,$(BUILD)-fuzzer) -DWINGBEAT_TESTS=ON -DWINGBEAT_SANITIZE=fuzzer \
	    -DWINGBEAT_FUZZ_SECONDS=$(FUZZ_SECONDS)
	$(call compile,$(BUILD)-fuzzer) --target fuzzers
	$(call check,$(BUILD)-fuzzer) -L fuzzer

wheel:
	tools/package wheel

windows:
	@tools/install-packages $(WINDOWS_PACKAGES)
	$(call configure,build-windows$(BITS)) --no-warn-unused-cli -DWINGBEAT_BITS=$(BITS) \
	    -DCMAKE_TOOLCHAIN_FILE=cmake/mingw.cmake
	$(call compile,build-windows$(BITS))

windows-zip windows-wheel: windows
	tools/package $@ $(BITS)

windows-test: windows
	@tools/install-packages $(WINE_PACKAGES)
	JOBS=$(JOBS) tests/windows/run $(BITS)

clean:
	rm -rf $(BUILD) $(BUILD)-address $(BUILD)-thread $(BUILD)-fuzzer
	rm -rf build-windows64 build-windows32 build-wine build-manylinux
	rm -rf build-tools build-torch-oldest build-torch-newest build-rocm
