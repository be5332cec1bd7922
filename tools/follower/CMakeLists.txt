oribi_library(oribi_follower
    block_tree.cpp
    data_folder.cpp
    followed_chain.cpp
    follower.cpp
    intake.cpp
    messages.cpp
    peers.cpp
    routes.cpp)
target_link_libraries(oribi_follower PUBLIC oribi_chain_api oribi_history oribi_net)
target_compile_definitions(oribi_follower PRIVATE ORIBI_VERSION="${PROJECT_VERSION}")

install(FILES oribi-follow.service DESTINATION lib/systemd/system)
