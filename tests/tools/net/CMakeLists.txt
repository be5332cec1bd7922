oribi_test(net_test SOURCES http_test.cpp LIBRARIES oribi_net)
