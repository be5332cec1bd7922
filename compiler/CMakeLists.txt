add_subdirectory(wasm)
