find_package(OpenSSL REQUIRED)

oribi_test(node_test SOURCES push_test.cpp wax_test.cpp LIBRARIES oribi_antelope OpenSSL::Crypto)
add_dependencies(node_test oribi)
oribi_test(table_query_test SOURCES table_query_test.cpp LIBRARIES oribi_node)
