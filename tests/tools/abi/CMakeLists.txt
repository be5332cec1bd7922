oribi_test(abi_test SOURCES abi_test.cpp LIBRARIES oribi_abi)
