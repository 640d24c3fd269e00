# The `refract` command, and the same under the name `fxc`.
include(CheckCSourceCompiles)
include(${PROJECT_SOURCE_DIR}/cmake/RefractShaders.cmake)

file(GLOB command_sources CONFIGURE_DEPENDS *.c)
add_executable(refract ${command_sources})
find_package(Threads REQUIRED)
target_link_libraries(refract PRIVATE refract_static Threads::Threads)
if(UNIX)
    target_compile_definitions(refract PRIVATE _GNU_SOURCE)
endif()

# Loading shared libraries would take as long as a small compile does.
option(REFRACT_STATIC_COMMAND "Link the command statically where that is possible" ON)
if(REFRACT_STATIC_COMMAND AND NOT REFRACT_SANITIZE AND NOT CMAKE_C_FLAGS MATCHES "-fsanitize")
    set(CMAKE_REQUIRED_LINK_OPTIONS -static)
    check_c_source_compiles("int main(void) { return 0; }" REFRACT_CAN_LINK_STATICALLY)
    unset(CMAKE_REQUIRED_LINK_OPTIONS)
    if(REFRACT_CAN_LINK_STATICALLY)
        target_link_options(refract PRIVATE -static)
    endif()
endif()

if(WIN32)
    set(make_alias copy $<TARGET_FILE:refract>)
else()
    set(make_alias create_symlink $<TARGET_FILE_NAME:refract>)
endif()
add_custom_command(TARGET refract POST_BUILD
    COMMAND ${CMAKE_COMMAND} -E ${make_alias} $<TARGET_FILE_DIR:refract>/fxc${CMAKE_EXECUTABLE_SUFFIX})
