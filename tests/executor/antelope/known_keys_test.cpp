#include "executor/antelope/crypto/ethereum.hpp"
#include "executor/antelope/crypto/keccak.hpp"
#include "tests/executor/antelope/mock_chain.hpp"

namespace oribi::test {
namespace {

using namespace antelope;
using namespace antelope::mock;

// The example of EIP-155.
constexpr std::string_view fields =
    "098504a817c800825208943535353535353535353535353535353535353535880de0b6b3a764000080";
constexpr std::string_view r = "28ef61340bd939bc2195fe537567866003e1a15d3c71ff63e1590620aa636276";
constexpr std::string_view s = "67cbe9d8997f761aecb703304b3800ccf555c9f3dc64214b297fb1966a3b6d83";
constexpr Digest signed_hash = *parse_digest("daf5a779ae972f972197303d7b574746c7ef83eadac0f2791ad23db92e4c8e53");

Blob transaction(std::string_view start, std::string_view v) {
    return from_hex(concat(start, fields, v, "a0", r, "a0", s));
}

Digest keccak(const std::string& hex) {
    return crypto::keccak256(from_hex(hex), crypto::KeccakPadding::keccak, [] {});
}

TEST(ethereum, each_kind_of_transaction_gives_what_was_signed) {
    const auto expect = [](const Blob& bytes, const Digest& digest, int recovery_id) {
        const crypto::Signing signing = crypto::ethereum_signing(bytes).value();
        EXPECT_EQ(signing.digest, digest);
        EXPECT_EQ(signing.signature.recovery_id(), recovery_id);
        EXPECT_EQ(to_hex(signing.signature.r) + to_hex(signing.signature.s), concat(r, s));
    };
    expect(transaction("f86c", "25"), signed_hash, 0);
    expect(transaction("f86c", "1c"), keccak(concat("e9", fields)), 1);
    // The chain 17,777.
    expect(transaction("f86e", "828b06"), keccak(concat("ee", fields, "8245718080")), 1);
    expect(transaction("02f86f0105", "c080"), keccak(concat("02ec0105", fields, "c0")), 0);
}

TEST(ethereum, a_cut_or_changed_transaction_is_read_within_its_bounds) {
    const Blob whole = transaction("f86c", "25");
    for (std::size_t size = 0; size < whole.size(); ++size)
        EXPECT_FALSE(crypto::ethereum_signing(Blob{whole.data(), whole.data() + size}));
    for (std::size_t place = 0; place < 2 + fields.size() / 2; ++place) {
        for (const int byte : {0x7f, 0xb7, 0xb8, 0xbf, 0xc1, 0xf7, 0xff}) {
            Blob changed = whole;
            changed[place] = static_cast<std::byte>(byte);
            const std::optional<crypto::Signing> signing = crypto::ethereum_signing(changed);
            EXPECT_TRUE(!signing || signing->digest != signed_hash) << place << " " << byte;
        }
    }
}

ORIBI_HOST_SUITE(known_keys);

TEST_P(known_keys, change_no_result_for_their_own_input_or_for_one_beside_it) {
    const auto recover_all = [&] {
        std::vector<std::string> results;
        const auto recover = [&](int header, std::size_t changed) {
            Blob input =
                to_bytes(signed_hash, KeyType::k1, static_cast<std::uint8_t>(header), Verbatim{from_hex(concat(r, s))});
            if (changed != 0) input[changed] ^= std::byte{1};
            results.push_back(run(R"((show (call $k1_recover #49 #65 #16 #32 #200 #65)) (call $printhex #200 #65)
                (show (call $recover_key #16 #48 #66 #300 #34)) (call $printhex #300 #34))",
                                  input));
        };
        for (const int header : {23, 27, 28, 29, 31, 35}) recover(header, 0);
        for (const std::size_t last_byte : {31, 65, 97}) recover(27, last_byte);
        return results;
    };
    const std::vector<std::string> computed = recover_all();
    EXPECT_TRUE(computed[1].starts_with("0 044bc2a312")) << computed[1];

    const Blob data = to_bytes("miner"_n, transaction("f86c", "25"), false);
    keys.guess({.data = data});
    keys.guess({.data = Bytes{data}.first(data.size() - 2)});
    EXPECT_EQ(keys.size(), 1U);
    EXPECT_EQ(recover_all(), computed);
}

}  // namespace
}  // namespace oribi::test
