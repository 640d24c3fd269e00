# The programs that run shaders. They link the shared library, so they see only the public API.
find_package(Vulkan REQUIRED)
pkg_check_modules(RUNNER_LIBRARIES REQUIRED IMPORTED_TARGET glib-2.0 yaml-0.1)

file(GLOB runner_sources CONFIGURE_DEPENDS */*.c)
add_library(runner STATIC ${runner_sources})
target_link_libraries(runner PUBLIC refract_shared Vulkan::Vulkan PkgConfig::RUNNER_LIBRARIES)
target_include_directories(runner PUBLIC .)
target_include_directories(runner SYSTEM PUBLIC ${PROJECT_BINARY_DIR}/external)
target_compile_definitions(runner PUBLIC _DEFAULT_SOURCE)
set_source_files_properties(harness/process.c PROPERTIES
    COMPILE_DEFINITIONS TOOLS_FOLDER="${PROJECT_SOURCE_DIR}/build/tools")

add_executable(run-suite run_suite.c)
target_link_libraries(run-suite PRIVATE runner)
