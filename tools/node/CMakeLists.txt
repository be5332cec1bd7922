oribi_library(oribi_node local_chain.cpp state_file.cpp table_key.cpp table_query.cpp)
target_link_libraries(oribi_node PUBLIC oribi_abi)
# This runs once for each command, so the time to compile it matters more.
target_compile_options(oribi_node PRIVATE $<$<CONFIG:Release>:-O1>)
