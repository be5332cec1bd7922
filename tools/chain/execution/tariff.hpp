#pragma once

#include <oribi/antelope/transaction.hpp>

namespace oribi::chain {

/// Turns fuel into billed CPU. docs/fuel.md says how these numbers were fitted.
struct Tariff {
    static constexpr std::uint64_t fuel_per_microsecond = 2500;
    // The fuel for what a node does around a contract's own code.
    static constexpr std::uint64_t transaction_fuel = 16'000;
    static constexpr std::uint64_t delivery_fuel = 8000;
    static constexpr std::uint64_t code_fuel = 8000;        ///< On top of that, if the receiver has code.
    static constexpr std::uint64_t setcode_byte_fuel = 32;  ///< For validating the code.

    static constexpr std::uint64_t no_limit = ~std::uint64_t{0};
    static constexpr std::uint32_t whole = 1000;
    std::uint32_t scale = whole;  ///< In thousandths. At 0 fuel costs nothing.

    [[nodiscard]] constexpr std::uint64_t cpu_for(std::uint64_t fuel) const noexcept {
        constexpr std::uint64_t divisor = fuel_per_microsecond * whole;
        return narrowed((antelope::Uint128{fuel} * scale + divisor - 1) / divisor);
    }

    /// The most fuel that costs no more than `cpu`.
    [[nodiscard]] constexpr std::uint64_t fuel_for(std::uint64_t cpu) const noexcept {
        return scale == 0 ? no_limit : narrowed(antelope::Uint128{cpu} * fuel_per_microsecond * whole / scale);
    }

private:
    static constexpr std::uint64_t narrowed(antelope::Uint128 value) noexcept {
        return value < no_limit ? static_cast<std::uint64_t>(value) : no_limit;
    }
};

}  // namespace oribi::chain
