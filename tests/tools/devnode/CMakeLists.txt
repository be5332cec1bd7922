find_package(OpenSSL REQUIRED)

oribi_test(push_test SOURCES push_test.cpp wax_test.cpp LIBRARIES oribi_antelope OpenSSL::Crypto)
add_dependencies(push_test oribi)
oribi_test(serve_test SOURCES api_test.cpp bills_test.cpp blocks_test.cpp folder_test.cpp served.cpp setup_test.cpp LIBRARIES oribi_devnode)
add_dependencies(serve_test oribi)

add_test(NAME clients
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/clients/run clients $<TARGET_FILE:oribi> ${PROJECT_SOURCE_DIR}/tests/data/token/token.wat)
set_tests_properties(clients PROPERTIES ENVIRONMENT "${ORIBI_TEST_ENVIRONMENT}" LABELS unsanitized)
