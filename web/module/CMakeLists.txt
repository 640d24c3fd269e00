# refract.wasm: the core and the command, behind the functions of exports.c.
file(GLOB command_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/cli/*.c)
add_executable(refract_module bytes.c exports.c jumps.c paths.c ${command_sources}
               ${PROJECT_SOURCE_DIR}/lsp/absent/absent.c)
set_target_properties(refract_module PROPERTIES
    OUTPUT_NAME refract
    SUFFIX .wasm
    RUNTIME_OUTPUT_DIRECTORY ${package_folder})
target_include_directories(refract_module PRIVATE ${PROJECT_SOURCE_DIR}/include
                           ${PROJECT_SOURCE_DIR}/lsp)
target_compile_definitions(refract_module PRIVATE _GNU_SOURCE _WASI_EMULATED_SIGNAL)
set_source_files_properties(${command_sources} PROPERTIES COMPILE_DEFINITIONS main=command_main)
target_link_libraries(refract_module PRIVATE refract_objects wasi-emulated-signal)

set_target_properties(refract_objects PROPERTIES POSITION_INDEPENDENT_CODE OFF)
foreach(target refract_objects refract_module)
    target_include_directories(${target} SYSTEM PRIVATE missing)
    target_compile_options(${target} PRIVATE -Os -mnontrapping-fptoint)
endforeach()

# Most of a compile is spent in these. The rest is built for size.
set(often_run ${core_sources})
list(FILTER often_run INCLUDE REGEX "/src/(base|front/pp)/")
set_source_files_properties(${often_run} TARGET_DIRECTORY refract_objects
    PROPERTIES COMPILE_OPTIONS -O2)

set_property(SOURCE bytes.c PROPERTY COMPILE_OPTIONS -mbulk-memory -fno-builtin)

set(with_jumps -mexception-handling -mllvm -wasm-enable-sjlj)
set_property(SOURCE jumps.c APPEND PROPERTY COMPILE_OPTIONS ${with_jumps})
set_property(SOURCE ${PROJECT_SOURCE_DIR}/src/base/task.c TARGET_DIRECTORY refract_objects
    APPEND PROPERTY COMPILE_OPTIONS ${with_jumps})

# With the stack first, an overflow traps instead of overwriting data. Below 2 GiB, JavaScript sees
# every address as a positive number.
target_link_options(refract_module PRIVATE
    -mexec-model=reactor
    LINKER:--stack-first,-z,stack-size=1048576
    LINKER:--max-memory=2147483648
    LINKER:--wrap=__wasilibc_find_relpath
    LINKER:--strip-all,--compress-relocations)
