add_subdirectory(wasm)
add_subdirectory(service)
add_subdirectory(codegen)
