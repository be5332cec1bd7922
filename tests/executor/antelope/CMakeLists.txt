find_package(Boost 1.81 REQUIRED)
find_package(OpenSSL REQUIRED)

oribi_test(antelope_test
    SOURCES
        functions_test.cpp
        library_test.cpp
        mock_chain.cpp
    LIBRARIES oribi_antelope Boost::headers OpenSSL::Crypto)
add_dependencies(antelope_test oribi-compile)
