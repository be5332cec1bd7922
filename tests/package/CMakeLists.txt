# Installs this build and uses it as an embedder would. The programs get this build's flags, for its sanitizers.
add_test(NAME package COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_package ${PROJECT_BINARY_DIR} ${CMAKE_INSTALL_LIBDIR})
set_tests_properties(package PROPERTIES ENVIRONMENT
    "CC=${CMAKE_C_COMPILER};CXX=${CMAKE_CXX_COMPILER};CFLAGS=${CMAKE_CXX_FLAGS};CXXFLAGS=${CMAKE_CXX_FLAGS};LDFLAGS=${CMAKE_EXE_LINKER_FLAGS}")
