# Adds the language server to the command, or else a stand-in that says what is missing.
set(server_folder ${CMAKE_CURRENT_LIST_DIR})
target_include_directories(refract PRIVATE ${server_folder})
find_file(JSMN_HEADER jsmn.h PATHS /usr/include NO_CMAKE_FIND_ROOT_PATH)
if(NOT (REFRACT_QUERIES AND JSMN_HEADER AND sdsl IN_LIST languages))
    message(STATUS "No jsmn, no queries or no SDSL: `refract lsp` will be missing")
    target_sources(refract PRIVATE ${server_folder}/absent/absent.c)
    return()
endif()

# A folder with only that header, so that a cross build sees none of the host's others.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/jsmn)
file(CREATE_LINK ${JSMN_HEADER} ${PROJECT_BINARY_DIR}/jsmn/jsmn.h SYMBOLIC COPY_ON_ERROR)
target_include_directories(refract SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/jsmn)
file(GLOB server_sources CONFIGURE_DEPENDS ${server_folder}/*.c)
target_sources(refract PRIVATE ${server_sources})
set_source_files_properties(${server_sources} PROPERTIES COMPILE_DEFINITIONS _GNU_SOURCE)
