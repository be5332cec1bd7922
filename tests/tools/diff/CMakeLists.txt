oribi_test(diff_test SOURCES diff_test.cpp LIBRARIES oribi_diff)
add_dependencies(diff_test oribi)
