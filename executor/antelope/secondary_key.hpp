#pragma once

#include <oribi/antelope/database.hpp>
#include <oribi/antelope/transaction.hpp>

#include <cstring>
#include <utility>

namespace oribi::antelope {

/// Any key as a number that sorts as the key does.
using SortKey = std::pair<Uint128, Uint128>;

namespace detail {

template <class T>
[[nodiscard]] T load(const std::byte* bytes) noexcept {
    T value;
    std::memcpy(&value, bytes, sizeof value);
    return value;
}

template <class Bits>
inline constexpr Bits sign_bit = Bits{1} << (8 * sizeof(Bits) - 1);

/// Counts magnitudes away from the middle of the range, so that both zeros meet there.
template <class Bits>
[[nodiscard]] Bits float_rank(Bits bits) noexcept {
    return (bits & sign_bit<Bits>) != 0 ? -bits : bits | sign_bit<Bits>;
}

}  // namespace detail

[[nodiscard]] inline SortKey sort_key(Index index, const std::byte* key) noexcept {
    using detail::load;
    switch (index) {
    case Index::idx128: return {load<Uint128>(key), 0};
    case Index::idx256: return {load<Uint128>(key), load<Uint128>(key + sizeof(Uint128))};
    case Index::idx_double: return {detail::float_rank(load<std::uint64_t>(key)), 0};
    case Index::idx_long_double: return {detail::float_rank(load<Uint128>(key)), 0};
    default: return {load<std::uint64_t>(key), 0};
    }
}

[[nodiscard]] inline bool is_nan(Index index, const std::byte* key) noexcept {
    // Without its sign, a NaN is above infinity.
    if (index == Index::idx_double) return detail::load<std::uint64_t>(key) << 1 > std::uint64_t{0x7ff} << 53;
    return index == Index::idx_long_double && detail::load<Uint128>(key) << 1 > Uint128{0x7fff} << 113;
}

}  // namespace oribi::antelope
