oribi_test(cli_test SOURCES commands_test.cpp text_test.cpp LIBRARIES oribi_cli)
add_dependencies(cli_test oribi)
