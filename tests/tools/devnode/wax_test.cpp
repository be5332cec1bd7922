// WAX's `verify_rsa_sha256_sig`, through a verifier, on signatures that OpenSSL makes.

#include "executor/antelope/serial.hpp"
#include "tests/support/program.hpp"
#include "tests/support/temp_dir.hpp"

#include <oribi/antelope/digest.hpp>

#include <gmock/gmock.h>
#include <openssl/core_names.h>
#include <openssl/evp.h>
#include <openssl/rsa.h>

namespace oribi::test {
namespace {

using namespace antelope;
using namespace std::string_literals;
using testing::HasSubstr;

// Its data is four lengths and then the four texts. It prints the answer.
constexpr std::string_view verifier = R"((module
    (import "env" "read_action_data" (func $read (param i32 i32) (result i32)))
    (import "env" "verify_rsa_sha256_sig" (func $verify (param i32 i32 i32 i32 i32 i32 i32 i32) (result i32)))
    (import "env" "printi" (func $print (param i64)))
    (memory 1)
    (func (export "apply") (param i64 i64 i64) (local $at i32)
        (drop (call $read (i32.const 0) (i32.const 65536)))
        (call $print (i64.extend_i32_s (call $verify
            (local.tee $at (i32.const 16)) (i32.load (i32.const 0))
            (local.tee $at (i32.add (local.get $at) (i32.load (i32.const 0)))) (i32.load (i32.const 4))
            (local.tee $at (i32.add (local.get $at) (i32.load (i32.const 4)))) (i32.load (i32.const 8))
            (i32.add (local.get $at) (i32.load (i32.const 8))) (i32.load (i32.const 12))))))))";

using BigNumber = std::unique_ptr<BIGNUM, decltype(&BN_free)>;

std::string hex_of(const BigNumber& number, std::size_t size) {
    Blob bytes(size);
    EXPECT_GT(BN_bn2binpad(number.get(), reinterpret_cast<unsigned char*>(bytes.data()), static_cast<int>(size)), 0);
    return to_hex(bytes);
}

struct Signed {
    /// By a new key of that many bits.
    Signed(std::string text, unsigned bits) : message{std::move(text)} {
        const std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)> key{EVP_RSA_gen(bits), EVP_PKEY_free};
        const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context{EVP_MD_CTX_new(), EVP_MD_CTX_free};
        std::size_t size = (bits + 7) / 8;
        std::vector<unsigned char> bytes(size);
        BIGNUM* n = nullptr;
        EXPECT_TRUE(EVP_DigestSignInit(context.get(), nullptr, EVP_sha256(), nullptr, key.get()) == 1 &&
                    EVP_DigestSign(context.get(), bytes.data(), &size,
                                   reinterpret_cast<const unsigned char*>(message.data()), message.size()) == 1 &&
                    EVP_PKEY_get_bn_param(key.get(), OSSL_PKEY_PARAM_RSA_N, &n) == 1);
        const BigNumber whole{n, BN_free}, sum{BN_bin2bn(bytes.data(), static_cast<int>(size), nullptr), BN_free};
        modulus = hex_of(whole, size);
        signature = hex_of(sum, size);
        if (bits % 8 != 0 && BN_add(sum.get(), sum.get(), whole.get()) == 1) signature_plus_modulus = hex_of(sum, size);
    }

    std::string message;
    std::string signature;
    std::string exponent = "10001";
    std::string modulus;
    std::string signature_plus_modulus;
};

struct wax : testing::Test {
    ProgramResult push(const Signed& s, std::vector<std::string> options) {
        const auto size = [](const std::string& text) { return static_cast<std::uint32_t>(text.size()); };
        const std::string texts = s.message + s.signature + s.exponent + s.modulus;
        const Blob data = to_bytes(size(s.message), size(s.signature), size(s.exponent), size(s.modulus),
                                   Verbatim{std::as_bytes(std::span{texts})});
        options.insert(options.begin(), {"push", file, "go", to_hex(data)});
        return run_oribi(options);
    }

    /// The contract's answer after a change to `good`.
    char answer(const auto& change) {
        Signed changed = good;
        change(changed);
        const std::string out = push(changed, {"--chain", "wax", "--engine", "interpreter"}).out;
        return out.at(out.find(">> ") + 3);
    }

    TempDir folder;
    std::string file = folder.write("rng.wat", verifier);
    Signed good{"a seed", 1020};
};

TEST_F(wax, a_contract_verifies_a_signature_there_and_is_refused_elsewhere) {
    const std::string state = folder / "state", other = folder / "other";
    const Signed usual{"a message", 2048};
    EXPECT_THAT(push(usual, {"--chain", "wax", "--state", state}).out, HasSubstr(">> 1\n"));
    EXPECT_THAT(push(usual, {"--state", state}).out, HasSubstr(">> 1\n"));
    EXPECT_THAT(push(usual, {}).err, HasSubstr("there is no host function env.verify_rsa_sha256_sig"));

    const std::string plain = folder.write("plain.wat", R"((func (export "apply") (param i64 i64 i64)))");
    ASSERT_EQ(run_oribi({"push", plain, "go", "", "--state", other}).status, 0);
    EXPECT_THAT(push(usual, {"--chain", "wax", "--state", other}).err, HasSubstr("was not started as WAX"));
}

TEST_F(wax, it_takes_whatever_numbers_a_node_takes) {
    EXPECT_EQ(answer([](Signed& s) { s.exponent = "0000010001"; }), '1');
    EXPECT_EQ(answer([](Signed& s) { s.exponent = "10001\0not read"s; }), '1');
    EXPECT_EQ(answer([](Signed& s) { s.signature = s.signature_plus_modulus; }), '1');
    EXPECT_EQ(answer([](Signed& s) { std::ranges::transform(s.modulus, s.modulus.begin(), ::toupper); }), '1');
}

TEST_F(wax, bad_input_is_answered_with_0) {
    EXPECT_EQ(answer([](Signed& s) { s.message += '.'; }), '0');
    EXPECT_EQ(answer([](Signed& s) { s = Signed{"", 1024}; }), '0');
    for (const char* exponent : {"", "0", "3", "0x10001", "10001 ", "-10001"})
        EXPECT_EQ(answer([&](Signed& s) { s.exponent = exponent; }), '0') << exponent;
    EXPECT_EQ(answer([](Signed& s) { s.signature.insert(0, "00"); }), '0');
    EXPECT_EQ(answer([](Signed& s) { s.modulus.assign(s.modulus.size(), '0'); }), '0');
    // The padding follows the length of the text, and an odd one is refused.
    for (const char* zeros : {"0", "00"})
        EXPECT_EQ(answer([&](Signed& s) { s.signature.insert(0, zeros), s.modulus.insert(0, zeros); }), '0');
    for (const std::size_t size : {0, 2, 122})
        EXPECT_EQ(answer([&](Signed& s) { s.signature.resize(size), s.modulus.resize(size); }), '0');
}

}  // namespace
}  // namespace oribi::test
