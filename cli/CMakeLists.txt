# The `refract` command, and the same under the names `fxc`, `dxc` and those of glslang.
include(CheckCSourceCompiles)
include(${PROJECT_SOURCE_DIR}/cmake/RefractShaders.cmake)

# Starting the process is half of a small compile. Static linking saves the loader's work.
option(REFRACT_STATIC_COMMAND "Link the command statically where that is possible" ON)
option(REFRACT_MUSL_COMMAND "Let the target release-command use musl, if that is installed" ON)

function(can_link result)
    set(CMAKE_REQUIRED_LINK_OPTIONS ${ARGN})
    check_c_source_compiles("int main(void) { return 0; }" ${result})
endfunction()

file(GLOB command_sources CONFIGURE_DEPENDS *.c)
add_executable(refract ${command_sources})
include(${PROJECT_SOURCE_DIR}/lsp/Server.cmake)
if(optimizes_across_files AND REFRACT_COMMAND_IS_WHOLE_PROGRAM)
    target_include_directories(refract PRIVATE ${PROJECT_SOURCE_DIR}/include)
    target_link_libraries(refract PRIVATE refract_objects Threads::Threads m)
    target_link_options(refract PRIVATE -flto=auto -fno-pie -no-pie)
else()
    target_link_libraries(refract PRIVATE refract_static)
    target_link_options(refract PRIVATE ${drop_unused_code})
endif()
set_source_files_properties(${command_sources} PROPERTIES COMPILE_DEFINITIONS _GNU_SOURCE)

set(is_static OFF)
if(REFRACT_STATIC_COMMAND AND NOT REFRACT_SANITIZE AND NOT CMAKE_C_FLAGS MATCHES "-fsanitize")
    can_link(REFRACT_CAN_LINK_STATICALLY -static)
    set(is_static ${REFRACT_CAN_LINK_STATICALLY})
endif()
if(is_static)
    target_link_options(refract PRIVATE -static)
endif()

if(WIN32)
    enable_language(RC)
    target_sources(refract PRIVATE refract.rc)
    set_source_files_properties(refract.rc PROPERTIES
        OBJECT_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/refract.manifest)
    set(make_alias copy $<TARGET_FILE:refract>)
else()
    set(make_alias create_symlink $<TARGET_FILE_NAME:refract>)
endif()
foreach(alias fxc dxc)
    add_custom_command(TARGET refract POST_BUILD COMMAND ${CMAKE_COMMAND} -E ${make_alias}
        $<TARGET_FILE_DIR:refract>/${alias}${CMAKE_EXECUTABLE_SUFFIX})
endforeach()
# These stand apart, so that they hide the real glslang only from those who ask for that.
set(glslang_names $<TARGET_FILE_DIR:refract>/glslang)
list(TRANSFORM make_alias REPLACE "^\\$<TARGET_FILE_NAME:refract>$" "../$<TARGET_FILE_NAME:refract>")
foreach(alias glslang glslangValidator)
    add_custom_command(TARGET refract POST_BUILD
        COMMAND ${CMAKE_COMMAND} -E make_directory ${glslang_names}
        COMMAND ${CMAKE_COMMAND} -E ${make_alias} ${glslang_names}/${alias}${CMAKE_EXECUTABLE_SUFFIX})
endforeach()

if(PROJECT_IS_TOP_LEVEL)
    include(${PROJECT_SOURCE_DIR}/cmake/ReleaseCommand.cmake)
endif()
