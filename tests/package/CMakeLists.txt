# Installs this build and uses it as an embedder would.
add_test(NAME package COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_package ${PROJECT_BINARY_DIR} ${CMAKE_INSTALL_LIBDIR})
set_tests_properties(package PROPERTIES LABELS unsanitized ENVIRONMENT
    "CC=${CMAKE_C_COMPILER};CXX=${CMAKE_CXX_COMPILER};CFLAGS=${CMAKE_CXX_FLAGS};CXXFLAGS=${CMAKE_CXX_FLAGS};LDFLAGS=${CMAKE_EXE_LINKER_FLAGS}")

find_program(DPKG_SHLIBDEPS dpkg-shlibdeps)
if(DPKG_SHLIBDEPS AND PROJECT_IS_TOP_LEVEL)
    add_test(NAME deb COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_deb ${PROJECT_BINARY_DIR})
    # Both write the build's install manifest.
    set_tests_properties(deb package PROPERTIES LABELS unsanitized RESOURCE_LOCK install)
endif()
