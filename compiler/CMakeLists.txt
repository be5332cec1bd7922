add_subdirectory(wasm)
add_subdirectory(baseline)
add_subdirectory(service)
add_subdirectory(codegen)
