find_package(OpenSSL REQUIRED)

oribi_test(contract_test SOURCES abi_test.cpp push_test.cpp wax_test.cpp LIBRARIES oribi_contract OpenSSL::Crypto)
add_dependencies(contract_test oribi)
