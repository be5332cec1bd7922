oribi_program(oribi-bench-embedding embedding.cpp)
target_link_libraries(oribi-bench-embedding PRIVATE oribi_core oribi_wat)
add_dependencies(oribi-bench-embedding oribi-compile)

oribi_library(oribi_chain_maker chain_maker.cpp)
target_link_libraries(oribi_chain_maker PUBLIC oribi_chain)

oribi_program(oribi-bench-chain big_chain.cpp)
target_link_libraries(oribi-bench-chain PRIVATE oribi_chain_maker oribi_cli oribi_wat)
add_dependencies(oribi-bench-chain oribi-compile)

oribi_program(oribi-bench-holders holders.cpp)
target_link_libraries(oribi-bench-holders PRIVATE oribi_chain_maker oribi_cli)

oribi_program(oribi-bench-contracts many_contracts.cpp)
target_link_libraries(oribi-bench-contracts PRIVATE oribi_chain_maker oribi_cli oribi_wat)

oribi_library(oribi_loopback_client loopback_client.cpp)
target_link_libraries(oribi_loopback_client PUBLIC oribi_support PRIVATE Threads::Threads)

oribi_program(oribi-bench-node local_node.cpp)
target_link_libraries(oribi-bench-node PRIVATE oribi_cli oribi_devnode oribi_loopback_client)

oribi_program(oribi-bench-baseline baseline.cpp)
target_link_libraries(oribi-bench-baseline PRIVATE oribi_baseline oribi_cli)

find_package(benchmark REQUIRED)
oribi_program(oribi-bench-parts parts.cpp)
target_link_libraries(oribi-bench-parts PRIVATE oribi_core oribi_wat benchmark::benchmark)
add_dependencies(oribi-bench-parts oribi-compile)
