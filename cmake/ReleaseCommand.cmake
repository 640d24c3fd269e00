# The target `release-command` builds this configuration again with the toolchain musl.cmake, in a
# folder of its own, and puts that command in the place of this folder's. Where musl does not apply,
# it leaves the command as it is.
find_program(MUSL_GCC musl-gcc)
if(NOT (REFRACT_MUSL_COMMAND AND MUSL_GCC AND is_static AND is_gcc_release))
    add_custom_target(release-command DEPENDS refract)
    return()
endif()

set(musl_folder ${PROJECT_BINARY_DIR}/musl)
configure_again(configure ${musl_folder} --toolchain ${CMAKE_CURRENT_LIST_DIR}/musl.cmake
                -DREFRACT_GIVEN_PROFILE=${profile_folder})
add_custom_target(release-command
    COMMAND ${configure}
    COMMAND ${CMAKE_COMMAND} --build ${musl_folder} --target refract
    # CMake copies in small pieces, which Linux caches in small pages: each start would be slower.
    COMMAND cp -f ${musl_folder}/refract $<TARGET_FILE:refract>
    DEPENDS refract
    USES_TERMINAL
    VERBATIM)
