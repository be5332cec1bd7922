add_subdirectory(wasm)
add_subdirectory(service)
