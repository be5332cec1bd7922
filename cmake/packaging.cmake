# The shared libraries, what `cmake --install` lays out, and the .deb. Oribi's own programs and tests link the static
# layers.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# Before 1.0, each minor version may change the binary interface.
set(ORIBI_SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
set(ORIBI_CMAKE_DIR ${CMAKE_INSTALL_LIBDIR}/cmake/oribi)

# Installed files find each other by relative paths, so that the whole tree can move.
file(RELATIVE_PATH ORIBI_LIB_TO_BIN ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_BINDIR})
file(RELATIVE_PATH ORIBI_LIB_TO_INCLUDE ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})

# oribi_shared_library(NAME DESCRIPTION text LAYERS static_library... HEADERS include_folder...)
#
# Makes and installs the target oribi::NAME, with its headers and its pkg-config file. NAME `oribi` is liboribi.so, and
# any other is a host on top of it, liboribi-NAME.so. The LAYERS go in whole, and what they link goes in as needed.
function(oribi_shared_library name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "DESCRIPTION" "LAYERS;HEADERS")
    set(target ${name}_shared)
    add_library(${target} SHARED)
    add_library(oribi::${name} ALIAS ${target})

    if(name STREQUAL "oribi")
        set(package oribi)
    else()
        set(package oribi-${name})
        set(required "oribi = ${PROJECT_VERSION}")
        target_link_libraries(${target} PUBLIC oribi::oribi)
        set_target_properties(${target} PROPERTIES INSTALL_RPATH $ORIGIN)
    endif()
    foreach(layer ${arg_LAYERS})
        target_sources(${target} PRIVATE $<TARGET_OBJECTS:${layer}>)
        # A host must reach the core through liboribi.so: a second copy would have its own signal handlers.
        get_target_property(needed ${layer} LINK_LIBRARIES)
        list(REMOVE_ITEM needed oribi_core ${arg_LAYERS})
        target_link_libraries(${target} PRIVATE ${needed})
    endforeach()

    set(exports ${PROJECT_SOURCE_DIR}/cmake/exports.map)
    set_target_properties(${target} PROPERTIES OUTPUT_NAME ${package} EXPORT_NAME ${name} LINKER_LANGUAGE CXX
        VERSION ${PROJECT_VERSION} SOVERSION ${ORIBI_SOVERSION} LINK_DEPENDS ${exports})
    # Signal handlers stay installed, so the code must stay mapped.
    target_link_options(${target} PRIVATE LINKER:--version-script=${exports},-z,nodelete)
    target_compile_features(${target} INTERFACE cxx_std_20)

    foreach(folder ${arg_HEADERS})
        cmake_path(ABSOLUTE_PATH folder NORMALIZE)
        target_include_directories(${target} INTERFACE $<BUILD_INTERFACE:${folder}>)
        install(DIRECTORY ${folder}/ TYPE INCLUDE)
    endforeach()
    install(TARGETS ${target} EXPORT oribi INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
    configure_file(${PROJECT_SOURCE_DIR}/cmake/library.pc.in ${package}.pc @ONLY)
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${package}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

# Call it once all the targets exist.
function(oribi_install_package)
    install(TARGETS oribi oribi-compile)
    install(PROGRAMS tools/slurm/oribi-slurm TYPE BIN)
    install(EXPORT oribi NAMESPACE oribi:: FILE oribiTargets.cmake DESTINATION ${ORIBI_CMAKE_DIR})
    write_basic_package_version_file(oribiConfigVersion.cmake COMPATIBILITY SameMajorVersion)
    install(FILES cmake/oribiConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/oribiConfigVersion.cmake
        DESTINATION ${ORIBI_CMAKE_DIR})
    install(FILES README.md CHANGELOG.md TYPE DOC)
    install(DIRECTORY docs TYPE DOC)

    if(PROJECT_IS_TOP_LEVEL)
        set(CPACK_GENERATOR DEB)
        set(CPACK_PACKAGE_CONTACT "Oribi maintainers" CACHE STRING "The package's maintainer")
        set(CPACK_STRIP_FILES ON)
        set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
        set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
        set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
        set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
            "Runs Antelope contracts and WASI programs, replays block logs and follows live chains.\nIncludes the C and C++ libraries.")
        set(CPACK_VERBATIM_VARIABLES ON)
        include(CPack)
    endif()
endfunction()
