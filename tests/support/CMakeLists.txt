find_library(WABT_LIBRARY wabt REQUIRED)

oribi_library(oribi_test_support wat.cpp)
target_link_libraries(oribi_test_support PRIVATE ${WABT_LIBRARY})
target_compile_definitions(oribi_test_support PUBLIC
    ORIBI_BIN_DIR="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}"
    ORIBI_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
