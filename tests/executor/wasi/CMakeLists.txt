oribi_test(wasi_test SOURCES wasi_test.cpp LIBRARIES oribi_wasi)
