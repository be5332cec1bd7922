oribi_library(oribi_test_support program.cpp temp_dir.cpp)
target_link_libraries(oribi_test_support PUBLIC oribi_support oribi_wat)
target_compile_definitions(oribi_test_support PUBLIC
    ORIBI_BIN_DIR="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}"
    ORIBI_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

oribi_library(oribi_test_guest guest.cpp)
target_link_libraries(oribi_test_guest PUBLIC oribi_test_support oribi_core GTest::gtest)
add_dependencies(oribi_test_guest oribi-compile)

oribi_test(support_test SOURCES draft_file_test.cpp forked_task_test.cpp lru_test.cpp memory_left_test.cpp pipeline_test.cpp LIBRARIES oribi_support)
threaded_test(support_test "*pipeline*")
