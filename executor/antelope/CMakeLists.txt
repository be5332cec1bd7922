find_package(Boost 1.81 REQUIRED)
find_package(OpenSSL REQUIRED)
find_library(GMP_LIBRARY gmp REQUIRED)
find_library(SECP256K1_LIBRARY secp256k1 REQUIRED)
find_path(RAPIDJSON_HEADERS rapidjson/reader.h REQUIRED)

oribi_library(oribi_antelope
    binding.cpp
    contract.cpp
    error.cpp
    features.cpp
    iterators.cpp
    key_checks.cpp
    known_keys.cpp
    prices.cpp
    text.cpp
    transaction.cpp
    crypto/blake2.cpp
    crypto/bls12_381.cpp
    crypto/bn254.cpp
    crypto/client_data.cpp
    crypto/ecdsa.cpp
    crypto/ethereum.cpp
    crypto/keccak.cpp
    crypto/modular.cpp
    crypto/rsa.cpp
    crypto/signature.cpp
    functions/action.cpp
    functions/algebra.cpp
    functions/assert.cpp
    functions/authority.cpp
    functions/chain.cpp
    functions/console.cpp
    functions/float128.cpp
    functions/hash.cpp
    functions/int128.cpp
    functions/memory.cpp
    functions/privileged.cpp
    functions/producer.cpp
    functions/signature.cpp
    functions/table.cpp
    functions/transaction.cpp
    functions/wax.cpp)
target_include_directories(oribi_antelope PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(oribi_antelope PUBLIC oribi_core oribi_support PRIVATE Boost::headers OpenSSL::Crypto ${GMP_LIBRARY} ${SECP256K1_LIBRARY})
target_include_directories(oribi_antelope SYSTEM PRIVATE ${RAPIDJSON_HEADERS})
# OpenSSL's older interface to hashes allocates nothing, and has RIPEMD-160 whichever providers the system has enabled.
target_compile_definitions(oribi_antelope PRIVATE OPENSSL_SUPPRESS_DEPRECATED)

oribi_shared_library(antelope DESCRIPTION "Antelope host functions for Oribi" LAYERS oribi_antelope HEADERS include)

if(ORIBI_SANITIZE STREQUAL "address")
    # RapidJSON 1.1 adds to a null pointer before its stack's first allocation.
    set_source_files_properties(crypto/client_data.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=pointer-overflow)
endif()
