oribi_test(memory_test SOURCES memory_test.cpp LIBRARIES oribi_memory)
