add_executable(oribi-bench-embedding embedding.cpp)
target_link_libraries(oribi-bench-embedding PRIVATE oribi_core oribi_wat)
add_dependencies(oribi-bench-embedding oribi-compile)

oribi_library(oribi_chain_maker chain_maker.cpp)
target_link_libraries(oribi_chain_maker PUBLIC oribi_chain)

add_executable(oribi-bench-chain big_chain.cpp)
target_link_libraries(oribi-bench-chain PRIVATE oribi_chain_maker oribi_cli oribi_wat)
add_dependencies(oribi-bench-chain oribi-compile)

add_executable(oribi-bench-holders holders.cpp)
target_link_libraries(oribi-bench-holders PRIVATE oribi_chain_maker oribi_cli)

add_executable(oribi-bench-contracts many_contracts.cpp)
target_link_libraries(oribi-bench-contracts PRIVATE oribi_chain_maker oribi_cli oribi_wat)

add_executable(oribi-bench-node local_node.cpp)
target_link_libraries(oribi-bench-node PRIVATE oribi_cli oribi_server)
target_compile_options(oribi-bench-node PRIVATE $<$<CONFIG:Release>:-O1>)

add_executable(oribi-bench-baseline baseline.cpp)
target_link_libraries(oribi-bench-baseline PRIVATE oribi_baseline oribi_cli)

find_package(benchmark REQUIRED)
add_executable(oribi-bench-parts parts.cpp)
target_link_libraries(oribi-bench-parts PRIVATE oribi_core oribi_wat benchmark::benchmark)
add_dependencies(oribi-bench-parts oribi-compile)
