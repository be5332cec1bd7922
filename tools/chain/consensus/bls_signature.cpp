#include "tools/chain/consensus/bls_signature.hpp"

#include "executor/antelope/crypto/bls12_381_constants.hpp"
#include "executor/antelope/sha256.hpp"

namespace oribi::chain {
namespace {

using namespace antelope::crypto;
using namespace bls12_381;

constexpr std::string_view domain = "BLS_SIG_BLS12381G2_XMD:SHA-256_SSWU_RO_NUL_";

constexpr Affine<Fp> generator{
    fp("17f1d3a73197d7942695638c4fa9ac0fc3688c4f9774b905a14e3a3f171bac586c55e83ff97a1aeffb3af00adb22c6bb"),
    fp("8b3f481e3aaa0f1a09e30ed741d8ae4fcf5e095d5d00af600db18cb2c04b3edd03cc744a2888ae40caa232946c5e7e1")};
/// G1 and G2 have the same order. It is big-endian here.
constexpr Digest group_order = *parse_digest("73eda753299d7d483339d80809a1d80553bda402fffe5bfeffffffff00000001");

G1Point encoded(const Affine<Fp>& point) {
    G1Point bytes{};
    point.store(bytes, std::endian::little);
    return bytes;
}

void require_success(bool succeeded) {
    if (!succeeded) throw std::logic_error{"BLS12-381 refused a value of its own"};
}

bool is_zero(Bytes bytes) {
    return std::ranges::all_of(bytes, [](std::byte byte) { return byte == std::byte{}; });
}

template <Group group>
bool is_in_subgroup(Bytes point) {
    const Blob order{group_order.rbegin(), group_order.rend()};
    Blob product(point.size());
    return Points<group>::weighted_sum(point, order, 1, product, [] {}) && is_zero(product);
}

/// `expand_message_xmd` of RFC 9380, section 5.3.1, for 256 bytes.
Blob expanded(Bytes message) {
    constexpr std::uint8_t blocks = 8;
    constexpr std::array<std::byte, 64> padding{};
    constexpr std::array<std::byte, 3> size_and_zero{std::byte{1}};
    const Blob suffix = to_bytes(Verbatim{std::as_bytes(std::span{domain})}, static_cast<std::uint8_t>(domain.size()));
    const Digest seed = hash_of(padding, Verbatim{message}, size_and_zero, Verbatim{suffix});
    Writer out;
    Digest block{};
    for (std::uint8_t number = 1; number <= blocks; ++number) {
        std::ranges::transform(block, seed, block.begin(), std::bit_xor{});
        pack(out, block = hash_of(block, number, Verbatim{suffix}));
    }
    return out.bytes;
}

}  // namespace

G1Point g1_generator() { return encoded(generator); }

// Clearing the cofactor is linear, so it may come before the two points are added.
G2Point hash_to_g2(Bytes message) {
    constexpr std::size_t number_size = 64;
    Blob numbers = expanded(message);
    std::array<G2Point, 2> points{};
    for (std::span rest{numbers}; G2Point& point : points) {
        std::array<std::byte, 2 * sizeof(Fp)> element{};
        for (std::size_t half = 0; half < 2; ++half, rest = rest.subspan(number_size)) {
            std::ranges::reverse(rest.first(number_size));
            require_success(fp_mod(rest.first(number_size), std::span{element}.subspan(half * sizeof(Fp), sizeof(Fp))));
        }
        require_success(Points<Group::g2>::map(element, point));
    }
    G2Point sum{};
    require_success(Points<Group::g2>::add(points[0], points[1], sum));
    return sum;
}

bool is_aggregate_of(Bytes signature, std::span<const BlsMessage> messages) {
    if (!is_in_subgroup<Group::g2>(signature)) return false;
    Writer g1_points, g2_points;
    pack(g1_points, encoded({generator.x, -generator.y}));
    pack(g2_points, Verbatim{signature});
    for (const BlsMessage& message : messages) {
        G1Point sum{};
        for (const Blob& key : message.keys)
            if (!Points<Group::g1>::add(G1Point{sum}, key, sum)) return false;
        if (!is_in_subgroup<Group::g1>(sum)) return false;
        pack(g1_points, sum);
        pack(g2_points, hash_to_g2(message.bytes));
    }
    std::array<std::byte, largest_output> product{};
    return pairing(g1_points.bytes, g2_points.bytes, messages.size() + 1, product, [] {}) &&
           product[0] == std::byte{1} && is_zero(Bytes{product}.subspan(1));
}

}  // namespace oribi::chain
