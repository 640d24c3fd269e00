# A front for CMake. Each target first installs the packages that it lacks.
BUILD ?= build
CMAKE_FLAGS ?=
PORT ?= 8000
export CMAKE_GENERATOR ?= Ninja

.PHONY: all vsix demo d3dcompiler dxcompiler windows-package web playground
.PHONY: test test-programs bench lint format clean

all:
	@tools/install.sh build
	cmake -B $(BUILD) $(CMAKE_FLAGS)
	cmake --build $(BUILD)
	cmake --build $(BUILD) --target release-command

demo: all
	$(BUILD)/refract -spirv -T ps_6_0 -E main bench/shaders/lighting.hlsl -Fo $(BUILD)/lighting.spv
	@echo "Compiled the pixel shader bench/shaders/lighting.hlsl to $(BUILD)/lighting.spv:" \
	      "$$(wc -c < $(BUILD)/lighting.spv) bytes of SPIR-V for Vulkan."
	$(BUILD)/refract render examples/cpu/scene.hlsl -o $(BUILD)/scene.png
	@echo "Ran the pixel shader examples/cpu/scene.hlsl on the CPU: see $(BUILD)/scene.png."

# Leaves $(BUILD)/windows-ARCHITECTURE/d3dcompiler_47.dll.
d3dcompiler: d3dcompiler-x86_64 d3dcompiler-i686

# Leaves $(BUILD)/windows-ARCHITECTURE/dxcompiler.dll. `make` leaves $(BUILD)/libdxcompiler.so.
dxcompiler: d3dcompiler

d3dcompiler-%:
	@tools/install.sh build windows
	cmake -B $(BUILD)/windows-$* --toolchain d3dcompiler/mingw.cmake -DWINDOWS_ARCHITECTURE=$* \
	      $(CMAKE_FLAGS)
	cmake --build $(BUILD)/windows-$* --target windows-libraries

# Leaves the extension for VS Code in $(BUILD)/refract.vsix.
vsix: all
	@tools/install.sh vscode
	editors/vscode/pack.sh $(BUILD)

windows-package: d3dcompiler-x86_64
	cmake --build $(BUILD)/windows-x86_64 --target package

# Leaves the npm package as $(BUILD)/web/refract-compiler-VERSION.tgz, and the playground, which is a
# static site, in $(BUILD)/web/playground.
web:
	@tools/install.sh build web
	cmake -B $(BUILD)/web --toolchain web/wasi.cmake $(CMAKE_FLAGS)
	cmake --build $(BUILD)/web

playground: web
	python3 -u -m http.server --bind 127.0.0.1 --directory $(BUILD)/web/playground $(PORT)

test-programs: windows-package web
	@tools/install.sh build test
	cmake -B $(BUILD) -DREFRACT_TESTS=ON $(CMAKE_FLAGS)
	cmake --build $(BUILD)
	cmake --build $(BUILD) --target release-command

test: test-programs
	set -f; python3 tools/run_tests.py --build $(BUILD) $(ONLY)

bench: all
	@tools/install.sh bench
	python3 bench/bench.py $(BUILD)/refract

lint:
	@tools/install.sh build test lint
	cmake -B $(BUILD) -DREFRACT_TESTS=ON $(CMAKE_FLAGS)
	python3 tools/lint.py --build $(BUILD) $(ONLY)

format:
	git ls-files -z '*.c' '*.h' '*.cpp' '*.hpp' | xargs -0 clang-format -i

clean:
	rm -rf $(BUILD)
