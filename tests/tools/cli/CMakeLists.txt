oribi_test(cli_test SOURCES commands_test.cpp json_script_test.cpp text_test.cpp LIBRARIES oribi_cli oribi_wat)
add_dependencies(cli_test oribi)

oribi_test(confinement_test SOURCES confinement_test.cpp)
add_dependencies(confinement_test oribi)
set_tests_properties(confinement_test PROPERTIES LABELS unsanitized)
