#include "executor/antelope/crypto/signature.hpp"

#include "executor/antelope/crypto/client_data.hpp"
#include "executor/antelope/key_checks.hpp"
#include "executor/antelope/sha256.hpp"
#include "tests/executor/antelope/mock_chain.hpp"

#include <openssl/ec.h>
#include <openssl/obj_mac.h>

namespace oribi::test {
namespace {

using namespace antelope;
using namespace antelope::mock;

constexpr std::string_view r1_order = "ffffffff00000000ffffffffffffffffbce6faada7179e84f3b9cac2fc632551";
constexpr std::string_view r1_generator_x = "6b17d1f2e12c4247f8bce6e563a440f277037d812deb33a0f4a13945d898c296";
constexpr std::string_view k1_generator_x = "79be667ef9dcbbac55a06295ce870b07029bfcdb2dce28d959f2815b16f81798";
constexpr std::string_view high = "f000000000000000000000000000000000000000000000000000000000000001";

/// 32 bytes of 0xff, and their base64url.
constexpr Digest digest = *parse_digest("ffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff");
constexpr std::string_view challenge = "__________________________________________8";

void no_deadline() {}

Digest hash_text(std::string_view text) { return sha256(std::as_bytes(std::span{text})); }

/// Any r that is the x of a point makes a signature by some key.
Signature make(KeyType type, int header, std::string_view r, std::string_view s = "05") {
    Signature signature{type, {static_cast<std::byte>(header)}};
    std::ranges::copy(from_hex(r), signature.compact.begin() + 33 - std::ssize(r) / 2);
    std::ranges::copy(from_hex(s), signature.compact.end() - std::ssize(s) / 2);
    return signature;
}

/// `more` follows the usual members, so it can replace them.
Signature webauthn(std::string_view more = "", std::string_view host = "a.example", int flags = 1) {
    Signature signature = make(KeyType::webauthn, 31, r1_generator_x, high);
    signature.authenticator_data = to_bytes(hash_text(host), static_cast<std::uint8_t>(flags), std::uint32_t{0});
    signature.client_json =
        concat(R"({"type":"webauthn.get","origin":"https://a.example:8443","challenge":")", challenge, "\"", more, "}");
    return signature;
}

/// By OpenSSL's verifier, which shares no step with recovery.
bool verifies(const PublicKey& key, const Signature& signature, const Digest& message) {
    const auto raw = [](const auto& bytes) { return reinterpret_cast<const unsigned char*>(bytes.data()); };
    const int curve = key.type == KeyType::k1 ? NID_secp256k1 : NID_X9_62_prime256v1;
    const std::unique_ptr<EC_KEY, decltype(&EC_KEY_free)> parsed{EC_KEY_new_by_curve_name(curve), EC_KEY_free};
    const std::unique_ptr<ECDSA_SIG, decltype(&ECDSA_SIG_free)> pair{ECDSA_SIG_new(), ECDSA_SIG_free};
    return EC_KEY_oct2key(parsed.get(), raw(key.point), key.point.size(), nullptr) == 1 &&
           ECDSA_SIG_set0(pair.get(), BN_bin2bn(raw(signature.compact) + 1, 32, nullptr),
                          BN_bin2bn(raw(signature.compact) + 33, 32, nullptr)) == 1 &&
           ECDSA_do_verify(raw(message), 32, pair.get(), parsed.get()) == 1;
}

std::string error_of(const auto& action) try {
    (void)action();
    return "";
} catch (const Error& error) {
    return std::string{error.name()};
}

std::string refusal(const Signature& signature) {
    return error_of([&] { return crypto::recover(signature, digest, no_deadline); });
}

TEST(signatures, every_recovery_id_gives_a_key_that_verifies) {
    for (const KeyType type : {KeyType::k1, KeyType::r1}) {
        for (int header = 27; header < 35; ++header) {
            int recovered = 0;
            for (const std::string_view r : {"01", "02", "03", "04", "05", "06"}) {
                const Signature signature = make(type, header, r);
                if (!refusal(signature).empty()) continue;
                ++recovered;
                EXPECT_TRUE(verifies(crypto::recover(signature, digest, no_deadline), signature, digest)) << header;
            }
            EXPECT_GT(recovered, 0) << header;
        }
    }
}

TEST(signatures, k1_refusals) {
    EXPECT_EQ(refusal(make(KeyType::k1, 31, k1_generator_x, high)), "");
    EXPECT_EQ(refusal(make(KeyType::k1, 26, k1_generator_x)), "exception");
    EXPECT_EQ(refusal(make(KeyType::k1, 35, k1_generator_x)), "exception");
    EXPECT_EQ(refusal(make(KeyType::k1, 31, "00")), "assert_exception");
    EXPECT_EQ(refusal(make(KeyType::k1, 31, k1_generator_x, "00")), "assert_exception");
    EXPECT_EQ(refusal(make(KeyType::k1, 33, k1_generator_x)), "assert_exception");
}

TEST(signatures, r1_refuses_a_high_s_but_not_zero_or_a_key_at_infinity) {
    EXPECT_EQ(refusal(make(KeyType::r1, 31, r1_generator_x, high)), "exception");
    EXPECT_EQ(refusal(make(KeyType::r1, 31, "00")), "exception");
    EXPECT_EQ(refusal(make(KeyType::r1, 31, r1_order)), "exception");
    EXPECT_EQ(refusal(make(KeyType::r1, 33, high)), "exception");
    const Signature zero_s = make(KeyType::r1, 31, r1_generator_x, "00");
    EXPECT_EQ(refusal(zero_s), "");
    EXPECT_EQ(crypto::recover(zero_s, Digest{}, no_deadline), PublicKey{KeyType::r1});
}

TEST(signatures, a_webauthn_key_names_its_host_and_the_presence_of_the_user) {
    for (const auto& [flags, presence] : {std::pair{0, 0}, {1, 1}, {2, 0}, {4, 2}, {5, 2}}) {
        const Signature signature = webauthn("", "a.example", flags);
        const PublicKey key = crypto::recover(signature, digest, no_deadline);
        EXPECT_EQ(key.host, "a.example");
        EXPECT_EQ(key.user_presence, presence);
        EXPECT_TRUE(verifies(key, signature,
                             hash_of(Verbatim{signature.authenticator_data}, hash_text(signature.client_json))));
    }
    EXPECT_EQ(crypto::recover(webauthn(R"(,"origin":"https://b/c")", "b/c"), digest, no_deadline).host, "b/c");
}

TEST(signatures, webauthn_client_data_is_read_as_a_node_reads_it) {
    for (const char* more : {R"(,"x":{"type":1,"y":[null,{"origin":"z"}]})", ",\"x\":\"\xff\"", R"(,"x":"\udc00")",
                             R"(,"x":1e308)", R"(,"x":0.0000000000000001e-2147483639)"})
        EXPECT_EQ(refusal(webauthn(more)), "") << more;
    for (const char* more :
         {",", "}", R"(,"type":"webauthn.create")", R"(,"type":1)", R"(,"type":["webauthn.get"])", R"(,"type":{})",
          R"(,"type\u0000x":"")", R"(,"x":-9e308)", R"(,"origin":"http://a.example")",
          R"(,"origin":"https://b.example")", R"(,"challenge":"//")"})
        EXPECT_EQ(refusal(webauthn(more)), "assert_exception") << more;
    EXPECT_EQ(refusal(webauthn(std::string{"}\0 ignored", 10})), "");
    EXPECT_EQ(refusal(webauthn(R"(,"x":)" + std::string(500'000, '[') + std::string(500'000, ']'))), "");
    EXPECT_EQ(refusal(webauthn(R"(,"challenge":"AAAA")")), "exception");
    EXPECT_EQ(refusal(webauthn(R"(,"challenge":"AAAAA")")), "std_exception");
    for (const char* json : {"", "[]", "1", "\"\""})
        EXPECT_EQ(error_of([&] { return crypto::parse_client_data(json, no_deadline); }), "assert_exception") << json;
    EXPECT_EQ(to_hex(crypto::decode_base64url("-_8=AR=!Ag===!")), "fbff0102");
}

TEST(signatures, webauthn_refusals) {
    Signature signature = webauthn();
    EXPECT_EQ(error_of([&] { return crypto::recover(signature, Digest{}, no_deadline); }), "assert_exception");
    signature.compact[0] = std::byte{27};
    EXPECT_EQ(refusal(signature), "exception");
    signature.authenticator_data.pop_back();
    EXPECT_EQ(refusal(signature), "assert_exception");
    signature.authenticator_data.resize(max_list_size + 1);
    EXPECT_EQ(error_of([&] { return from_bytes<Signature>(to_bytes(signature)); }), "assert_exception");
}

TEST(signatures, only_r1_keys_of_producers_are_tested_against_their_curve) {
    const auto key = [](std::string_view hex) { return from_bytes<PublicKey>(from_hex(hex)); };
    EXPECT_FALSE(is_valid(PublicKey{KeyType::k1}));
    EXPECT_TRUE(is_valid(key(concat("0009", high))));
    EXPECT_TRUE(is_valid(key(concat("0103", r1_generator_x))));
    EXPECT_FALSE(is_valid(key(concat("0100", r1_generator_x))));
    EXPECT_EQ(error_of([&] { return is_valid(key(concat("0104", r1_generator_x))); }), "exception");
    EXPECT_TRUE(is_valid({.type = KeyType::webauthn, .host = "a"}));
    EXPECT_FALSE(is_valid(PublicKey{KeyType::webauthn}));
}

ORIBI_HOST_SUITE(recovery);

/// Recovers into `room` bytes, shows the size, and asserts the key that came out. Memory has a digest and a signature.
std::string recover_and_assert(int room) {
    return concat("(show (call $recover_key #16 #48 #20000 #30000 #", room, "))",
                  "(call $assert_recover_key #16 #48 #20000 #30000 #100)");
}

TEST_P(recovery, a_k1_key_needs_all_its_room) {
    const Blob data = to_bytes(digest, make(KeyType::k1, 31, k1_generator_x));
    EXPECT_EQ(run(recover_and_assert(34), data), "34");
    EXPECT_EQ(run(recover_and_assert(33), data), "out_of_range_exception");
    EXPECT_EQ(run("(drop (call $recover_key #16 #48 #65 #200 #34))", data), "out_of_range_exception");
    EXPECT_EQ(run("(call $assert_recover_key #16 #48 #66 #200 #34)", data), "crypto_api_exception");
}

TEST_P(recovery, a_webauthn_key_needs_its_feature_and_may_be_cut_short) {
    const Blob data = to_bytes(digest, webauthn());
    EXPECT_EQ(run(recover_and_assert(100), data), "unactivated_signature_type");
    const Blob k1_and_key = to_bytes(digest, Signature{}, PublicKey{.type = KeyType::webauthn, .host = "a"});
    EXPECT_EQ(run("(call $assert_recover_key #16 #48 #66 #114 #40)", k1_and_key), "unactivated_key_type");
    chain.active.add(Feature::webauthn_key);
    EXPECT_EQ(run(recover_and_assert(100), data), "45");
    EXPECT_EQ(run("(show (call $recover_key #16 #48 #300 #400 #33)) (call $printhex #433 #3)", data), "45 000000");
    EXPECT_EQ(run(recover_and_assert(32), data), "wasm_execution_error");
}

TEST_P(recovery, only_a_producer_refuses_a_long_signature) {
    chain.active.add(Feature::webauthn_key);
    const std::size_t room = 16384 - 37 - webauthn().client_json.size();
    const Blob too_long = to_bytes(digest, webauthn(std::string(room + 1, ' ')));
    EXPECT_EQ(run(recover_and_assert(100), too_long), "45");
    delivery.producing = true;
    EXPECT_EQ(run(recover_and_assert(100), too_long), "sig_variable_size_limit_exception");
    EXPECT_EQ(run(recover_and_assert(100), to_bytes(digest, webauthn(std::string(room, ' ')))), "45");
}

TEST_P(recovery, k1_recover_gives_the_uncompressed_key) {
    const Signature signature = make(KeyType::k1, 28, k1_generator_x);
    const std::string x = to_hex(crypto::recover(signature, digest, no_deadline).point).substr(2);
    EXPECT_EQ(
        run(R"((show (call $k1_recover #48 #65 #16 #32 #200 #64)) (show (call $k1_recover #48 #64 #16 #32 #200 #65))
                     (show (call $k1_recover #48 #65 #16 #31 #200 #65)) (show (call $k1_recover #49 #65 #16 #32 #200 #65))
                     (show (call $k1_recover #48 #65 #16 #32 #200 #66)) (call $printhex #200 #33))",
            to_bytes(digest, signature.compact)),
        "-1 -1 -1 -1 0 04" + x);
}

}  // namespace
}  // namespace oribi::test
