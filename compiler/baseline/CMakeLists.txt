find_path(XBYAK_HEADERS xbyak/xbyak.h REQUIRED)

oribi_library(oribi_baseline
    assembler.cpp calls.cpp compiler.cpp control.cpp exceptions.cpp floats.cpp function.cpp glue.cpp integers.cpp
    notebook.cpp objects.cpp operands.cpp roots.cpp state.cpp survey.cpp tiering.cpp vectors.cpp)
target_include_directories(oribi_baseline SYSTEM PRIVATE ${XBYAK_HEADERS})
target_link_libraries(oribi_baseline PUBLIC oribi_wasm oribi_memory_api)
