oribi_test(contract_test SOURCES abi_test.cpp push_test.cpp LIBRARIES oribi_contract)
add_dependencies(contract_test oribi)
