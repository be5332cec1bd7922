# The public headers. Their vocabulary comes from the layers below, which define it.
add_library(oribi_api INTERFACE)
target_include_directories(oribi_api INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(oribi_api INTERFACE oribi_wasm_api oribi_memory_api)

add_subdirectory(interpreter)
add_subdirectory(core)
add_subdirectory(antelope)
add_subdirectory(wasi)
