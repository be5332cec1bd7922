oribi_program(mock_compiler mock_compiler.cpp)
set_target_properties(mock_compiler PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
target_link_libraries(mock_compiler PRIVATE oribi_sandbox oribi_service)

oribi_test(service_test SOURCES code_cache_test.cpp compile_service_test.cpp pieces_test.cpp protocol_test.cpp LIBRARIES oribi_service)
target_compile_definitions(service_test PRIVATE MOCK_COMPILER="$<TARGET_FILE:mock_compiler>")
add_dependencies(service_test mock_compiler)
threaded_test(service_test *)
