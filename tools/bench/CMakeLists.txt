add_executable(oribi-bench-embedding embedding.cpp)
target_link_libraries(oribi-bench-embedding PRIVATE oribi_core oribi_wat)
add_dependencies(oribi-bench-embedding oribi-compile)
