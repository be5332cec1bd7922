find_package(Boost 1.81 REQUIRED)

oribi_library(oribi_net event_loop.cpp http_server.cpp listener.cpp peer_link.cpp websocket_server.cpp)
target_link_libraries(oribi_net PUBLIC oribi_support PRIVATE Boost::headers Threads::Threads)
