# The npm package and the playground. Configure the project with --toolchain web/wasi.cmake.
set(package_folder ${PROJECT_BINARY_DIR}/package)
file(MAKE_DIRECTORY ${package_folder})
add_subdirectory(module)

file(GLOB package_files CONFIGURE_DEPENDS package/*.js package/*.d.ts package/README.md)
foreach(file ${package_files} ${PROJECT_SOURCE_DIR}/LICENSE)
    configure_file(${file} ${package_folder} COPYONLY)
endforeach()
configure_file(package/package.json.in ${package_folder}/package.json @ONLY)

set(archive ${PROJECT_BINARY_DIR}/refract-compiler-${PROJECT_VERSION}.tgz)
add_custom_command(OUTPUT ${archive}
    COMMAND npm pack --silent --pack-destination ${PROJECT_BINARY_DIR}
    WORKING_DIRECTORY ${package_folder}
    DEPENDS refract_module ${package_files} ${package_folder}/package.json
    VERBATIM)
add_custom_target(npm-package ALL DEPENDS ${archive})

set(site ${PROJECT_BINARY_DIR}/playground)
file(GLOB static_files CONFIGURE_DEPENDS playground/*.html playground/*.css playground/*.svg)
file(GLOB bundled_files CONFIGURE_DEPENDS playground/*.js playground/examples/*)
add_custom_command(OUTPUT ${site}/main.js
    COMMAND node ${CMAKE_CURRENT_SOURCE_DIR}/bundle.js ${site}
    COMMAND ${CMAKE_COMMAND} -E copy ${static_files} $<TARGET_FILE:refract_module> ${site}
    DEPENDS refract_module bundle.js ${static_files} ${bundled_files} ${package_files}
            ${PROJECT_SOURCE_DIR}/package-lock.json
    VERBATIM)
add_custom_target(playground ALL DEPENDS ${site}/main.js)
