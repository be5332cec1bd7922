oribi_test(wasm_test SOURCES decode_test.cpp LIBRARIES oribi_wasm)
