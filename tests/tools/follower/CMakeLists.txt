oribi_test(follower_test SOURCES follow_test.cpp followed.cpp scripted_peer.cpp stream_test.cpp
    LIBRARIES oribi_follower oribi_loopback_client)
add_dependencies(follower_test oribi)
threaded_test(follower_test "*fork*:*thread*")
