oribi_library(oribi_interpreter calls.cpp machine.cpp program.cpp row_handlers.cpp translator.cpp)
target_link_libraries(oribi_interpreter PUBLIC oribi_wasm oribi_memory_api)
target_compile_options(oribi_interpreter PRIVATE -fno-math-errno)
set_target_properties(oribi_interpreter PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
