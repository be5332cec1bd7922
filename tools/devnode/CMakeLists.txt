oribi_library(oribi_devnode
    backtrace.cpp
    block_store.cpp
    boot.cpp
    chain_folder.cpp
    dev_chain.cpp
    edits.cpp
    old_state_file.cpp
    oribi_routes.cpp
    producer_routes.cpp
    push.cpp
    restore.cpp
    routes.cpp
    row_changes.cpp
    row_edit.cpp
    setup_routes.cpp
    state_file.cpp)
target_link_libraries(oribi_devnode PUBLIC oribi_chain_api oribi_history oribi_net PRIVATE oribi_wat)
