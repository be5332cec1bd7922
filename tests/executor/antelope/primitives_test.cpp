#include "executor/antelope/crypto/keccak.hpp"
#include "tests/executor/antelope/mock_chain.hpp"

#include <openssl/evp.h>

namespace oribi::test {
namespace {

using namespace antelope;
using namespace antelope::mock;

TEST(sha3, agrees_with_openssl_at_every_length) {
    for (Blob message; message.size() < 420; message.push_back(static_cast<std::byte>(message.size() * 37))) {
        Digest expected{};
        ASSERT_EQ(EVP_Digest(message.data(), message.size(), reinterpret_cast<unsigned char*>(expected.data()), nullptr,
                             EVP_sha3_256(), nullptr),
                  1);
        ASSERT_EQ(crypto::keccak256(message, crypto::KeccakPadding::sha3, [] {}), expected) << message.size();
    }
}

ORIBI_HOST_SUITE(primitives);

TEST_P(primitives, sha1_and_ripemd160_give_the_standard_digests) {
    EXPECT_EQ(run("(call $sha1 #16 #3 #33) (call $assert_sha1 #16 #3 #33) (call $printhex #33 #20)", "abc"),
              "a9993e364706816aba3e25717850c26c9cd0d89d");
    EXPECT_EQ(run("(call $ripemd160 #16 #3 #32) (call $assert_ripemd160 #16 #3 #32) (call $printhex #32 #20)", "abc"),
              "8eb208f7e05d987a9b044a8e98c6b087f15a0bfc");
    EXPECT_EQ(run("(call $assert_sha1 #16 #3 #32)"), "crypto_api_exception");
    EXPECT_EQ(run("(call $assert_ripemd160 #16 #3 #32)"), "crypto_api_exception");
}

TEST_P(primitives, a_long_message_is_hashed_across_polls) {
    EXPECT_EQ(run(R"((drop (memory.grow #15)) (drop (call $memset #100 #97 #1000000))
                     (call $sha1 #100 #1000000 #32) (call $printhex #32 #20))"),
              "34aa973cd4c4daa4f61eeb2bdbad27316534016f");
}

TEST_P(primitives, sha3_is_keccak_only_for_a_flag_of_one_and_truncates) {
    EXPECT_EQ(run("(call $sha3 #16 #0 #32 #40 #1) (call $printhex #32 #33)"),
              "c5d2460186f7233c927e7db2dcc703c0e500b653ca82273b7bfad8045d85a47000");
    EXPECT_EQ(run("(call $sha3 #16 #0 #32 #3 #2) (call $sha3 #16 #0 #35 #0 #1) (call $printhex #32 #4)"), "a7ffc600");
}

TEST_P(primitives, blake2_f_gives_the_vectors_of_eip_152) {
    Blob data = from_hex(
        "48c9bdf267e6096a3ba7ca8485ae67bb2bf894fe72f36e3cf1361d5f3af54fa5"
        "d182e6ad7f520e511f6c3e2b8c68059b6bbd41fbabd9831f79217e1319cde05b616263");
    data.resize(64 + 128);
    data.push_back(std::byte{3});
    const auto compress = [&](int rounds, int last, int message_size = 128, int room = 64) {
        return run(concat("(show (call $blake2_f #", rounds, " #16 #64 #80 #", message_size, " #208 #8 #216 #8 #", last,
                          " #300 #", room, ")) (call $printhex #300 #8)"),
                   data);
    };
    EXPECT_EQ(compress(12, 1), "0 ba80a53f981c4d0d");
    EXPECT_EQ(compress(12, 2), "0 75ab69d3190a562c");
    EXPECT_EQ(compress(0, 1), "0 08c9bcf367e6096a");
    EXPECT_EQ(compress(12, 1, 127), "-1 0000000000000000");
    EXPECT_EQ(compress(12, 1, 128, 63), "-1 0000000000000000");
}

TEST_P(primitives, mod_exp_writes_as_many_bytes_as_the_modulus_has) {
    const Blob data = from_hex("03050064ffffff0000");
    EXPECT_EQ(run("(show (call $mod_exp #16 #1 #17 #1 #18 #2 #20 #3)) (call $printhex #20 #3)", data), "0 002bff");
    EXPECT_EQ(run("(show (call $mod_exp #16 #1 #17 #1 #23 #2 #20 #3)) (call $printhex #20 #3)", data), "0 0000ff");
    EXPECT_EQ(
        run("(show (call $mod_exp #16 #1 #17 #1 #18 #0 #20 #3)) (show (call $mod_exp #16 #1 #17 #1 #18 #2 #20 #1))",
            data),
        "-1 -1");
}

TEST_P(primitives, only_a_producer_caps_mod_exp) {
    const auto call = [&](int exponent_size, int modulus_size) {
        return run(
            concat("(show (call $mod_exp #0 #0 #100 #", exponent_size, " #1000 #", modulus_size, " #20000 #9000))"));
    };
    EXPECT_EQ(call(257, 257), "0");
    delivery.producing = true;
    EXPECT_EQ(call(4, 4096), "0");
    EXPECT_EQ(call(5, 4096), "subjective_block_production_exception");
    EXPECT_EQ(call(2, 1), "subjective_block_production_exception");
}

TEST_P(primitives, an_output_may_be_too_long_except_for_bls) {
    EXPECT_EQ(run(R"((show (call $alt_bn128_add #100 #64 #200 #64 #300 #65))
                     (show (call $alt_bn128_mul #100 #64 #200 #32 #300 #63))
                     (show (call $bls_g1_add #100 #96 #200 #96 #300 #96))
                     (show (call $bls_g1_add #100 #96 #200 #96 #300 #97)))"),
              "0 -1 0 -1");
}

TEST_P(primitives, alt_bn128_pair_returns_zero_when_the_pairing_holds) {
    EXPECT_EQ(run("(show (call $alt_bn128_pair #100 #192)) (show (call $alt_bn128_pair #100 #191))"), "0 -1");
}

TEST_P(primitives, a_count_whose_product_wraps_is_refused) {
    EXPECT_EQ(run("(show (call $bls_g1_weighted_sum #100 #96 #200 #32 #0x8000001 #300 #96))"), "-1");
}

TEST_P(primitives, arguments_may_not_overlap) {
    for (const char* call :
         {"(call $sha3 #16 #4 #19 #32 #0)", "(drop (call $k1_recover #16 #65 #80 #32 #200 #65))",
          "(drop (call $blake2_f #1 #16 #64 #80 #128 #208 #8 #208 #8 #0 #300 #64))",
          "(drop (call $mod_exp #16 #1 #16 #1 #18 #1 #20 #1))",
          "(drop (call $alt_bn128_add #100 #64 #100 #64 #300 #64))",
          "(drop (call $alt_bn128_mul #100 #64 #200 #32 #100 #64))", "(drop (call $bls_fp_mod #100 #64 #163 #48))",
          "(drop (call $bls_fp_mul #100 #48 #100 #48 #300 #48))",
          "(drop (call $bls_pairing #100 #96 #100 #192 #1 #300 #576))"})
        EXPECT_EQ(run(call), "wasm_exception") << call;
}

TEST_P(primitives, a_deadline_stops_calls_that_would_run_for_minutes) {
    for (const char* call : {"(drop (call $blake2_f #-1 #16 #64 #80 #128 #208 #8 #216 #8 #0 #300 #64))",
                             R"((drop (memory.grow #200)) (drop (call $memset #0 #7 #9000000))
                                (drop (call $mod_exp #0 #3000000 #3000000 #3000000 #6000000 #3000000 #9000000 #3000000)))"}) {
        delivery.deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds{300};
        EXPECT_EQ(run(call), "deadline_exception") << call;
    }
}

}  // namespace
}  // namespace oribi::test
