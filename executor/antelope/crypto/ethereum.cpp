#include "executor/antelope/crypto/ethereum.hpp"

#include "executor/antelope/crypto/keccak.hpp"

#include <algorithm>
#include <utility>
#include <vector>

namespace oribi::antelope::crypto {
namespace {

// RLP. The first byte of an item is its one small byte, or else one of these plus its size. A longer size follows.
constexpr std::size_t string_base = 0x80, list_base = 0xc0, longest_short = 55;

std::uint64_t big_endian(Bytes bytes) noexcept {
    std::uint64_t value = 0;
    for (const std::byte byte : bytes) value = value << 8 | std::to_integer<std::uint64_t>(byte);
    return value;
}

std::vector<std::byte> big_endian(std::uint64_t value) {
    std::vector<std::byte> bytes;
    for (; value != 0; value >>= 8) bytes.insert(bytes.begin(), static_cast<std::byte>(value));
    return bytes;
}

struct Item {
    Bytes whole;
    Bytes content;
};

/// Removes the first item of `rest`, which is not empty.
std::optional<Item> take_item(Bytes& rest) noexcept {
    const auto first = std::to_integer<std::size_t>(rest.front());
    std::size_t header = first < string_base ? 0 : 1;
    std::uint64_t size = first < string_base ? 1 : first - (first < list_base ? string_base : list_base);
    if (size > longest_short) {
        header += size - longest_short;
        if (header > rest.size()) return std::nullopt;
        size = big_endian(rest.first(header).subspan(1));
    }
    if (size > rest.size() - header) return std::nullopt;
    const Bytes whole = std::exchange(rest, rest.subspan(header + size)).first(header + size);
    return Item{whole, whole.subspan(header)};
}

void append_bytes(std::vector<std::byte>& out, Bytes bytes) { out.insert(out.end(), bytes.begin(), bytes.end()); }

void append_item(std::vector<std::byte>& out, std::size_t base, Bytes content) {
    if (content.size() > longest_short) {
        const std::vector<std::byte> size = big_endian(content.size());
        out.push_back(static_cast<std::byte>(base + longest_short + size.size()));
        append_bytes(out, size);
    } else if (base == list_base || content.size() != 1 || big_endian(content) >= string_base) {
        out.push_back(static_cast<std::byte>(base + content.size()));
    }
    append_bytes(out, content);
}

bool load_number(Bytes content, std::span<std::byte> number) noexcept {
    if (content.empty() || content.size() > number.size()) return false;
    std::ranges::copy_backward(content, number.end());
    return true;
}

}  // namespace

std::optional<Signing> ethereum_signing(Bytes transaction) {
    constexpr std::size_t shortest = 64, fewest_fields = 9;
    constexpr std::uint64_t plain_v = 27, chain_v = 35;
    if (transaction.size() < shortest) return std::nullopt;
    const Bytes type = transaction.first(big_endian(transaction.first(1)) < string_base ? 1 : 0);
    transaction = transaction.subspan(type.size());
    if (big_endian(transaction.first(1)) < list_base) return std::nullopt;
    const std::optional<Item> list = take_item(transaction);
    if (!list || !transaction.empty()) return std::nullopt;

    // The last three fields are the signature.
    Item v, r, s;
    std::size_t fields = 0;
    for (Bytes rest = list->content; !rest.empty(); ++fields) {
        const std::optional<Item> field = take_item(rest);
        if (!field) return std::nullopt;
        v = std::exchange(r, std::exchange(s, *field));
    }
    Signing signing{};
    if (fields < fewest_fields || !load_number(r.content, signing.signature.r) ||
        !load_number(s.content, signing.signature.s))
        return std::nullopt;
    const std::uint64_t number = big_endian(v.content);
    signing.signature.header = static_cast<std::uint8_t>(plain_v + (type.empty() ? number - plain_v : number) % 2);

    std::vector<std::byte> signed_fields{list->content.data(), v.whole.data()};
    if (type.empty() && number >= chain_v)
        for (const std::uint64_t extra : {(number - chain_v) / 2, std::uint64_t{0}, std::uint64_t{0}})
            append_item(signed_fields, string_base, big_endian(extra));
    std::vector<std::byte> message{type.begin(), type.end()};
    append_item(message, list_base, signed_fields);
    signing.digest = keccak256(message, KeccakPadding::keccak, [] {});
    return signing;
}

}  // namespace oribi::antelope::crypto
