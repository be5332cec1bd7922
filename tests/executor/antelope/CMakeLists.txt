find_package(Boost 1.81 REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(ZLIB REQUIRED)

oribi_test(antelope_test
    SOURCES
        float128_test.cpp
        functions_test.cpp
        library_test.cpp
        mock_chain.cpp
    LIBRARIES oribi_antelope oribi_test_guest Boost::headers OpenSSL::Crypto)
add_dependencies(antelope_test oribi-compile)

oribi_test(antelope_engines_test
    SOURCES
        builtins_test.cpp
        vectors_test.cpp
    LIBRARIES oribi_antelope oribi_test_guest ZLIB::ZLIB)

oribi_test(antelope_crypto_test
    SOURCES
        algebra_test.cpp
        known_keys_test.cpp
        mock_chain.cpp
        primitives_test.cpp
        signature_test.cpp
    LIBRARIES oribi_antelope oribi_test_guest Boost::headers OpenSSL::Crypto ${GMP_LIBRARY})
add_dependencies(antelope_crypto_test oribi-compile)
target_compile_definitions(antelope_crypto_test PRIVATE OPENSSL_SUPPRESS_DEPRECATED)
