# Sets `command` to a command that configures this project with the same settings in `folder`. More
# arguments are passed on.
function(configure_again command folder)
    set(settings "")
    foreach(name REFRACT_LANGUAGES REFRACT_TARGETS REFRACT_WERROR REFRACT_PROFILE_GUIDED
            SPIRV_HEADERS_DIR CMAKE_C_FLAGS CMAKE_C_FLAGS_RELEASE CMAKE_C_COMPILER_LAUNCHER)
        string(APPEND settings "set(${name} [[${${name}}]] CACHE STRING \"\" FORCE)\n")
    endforeach()
    file(WRITE ${folder}/settings.cmake "${settings}")
    set(${command} ${CMAKE_COMMAND} -S ${PROJECT_SOURCE_DIR} -B ${folder} -G ${CMAKE_GENERATOR}
        -C ${folder}/settings.cmake --log-level=WARNING --no-warn-unused-cli ${ARGN} PARENT_SCOPE)
endfunction()
