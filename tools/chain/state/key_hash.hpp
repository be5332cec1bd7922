#pragma once

#include "tools/chain/types.hpp"

#include <bit>
#include <random>

namespace oribi::chain {

/// Hashes the keys of the state's maps. Strangers choose those keys, so the seed differs from run to run.
class KeyHash {
public:
    using is_avalanching = void;
    using is_transparent = void;

    [[nodiscard]] std::size_t operator()(Name name) const noexcept { return words(name, 0U); }
    [[nodiscard]] std::size_t operator()(PermissionLevel level) const noexcept {
        return words(level.actor, level.permission);
    }
    [[nodiscard]] std::size_t operator()(const TableName& name) const noexcept {
        return words(name.scope, words(name.code, name.table));
    }
    [[nodiscard]] std::size_t operator()(const Digest& digest) const noexcept {
        const auto parts = std::bit_cast<std::array<std::uint64_t, 4>>(digest);
        return words(parts[0], parts[1]);
    }

    [[nodiscard]] std::size_t words(auto first, auto second) const noexcept {
        const std::uint64_t mixed =
            fold(static_cast<std::uint64_t>(first) ^ seed_[0], static_cast<std::uint64_t>(second) ^ seed_[1]);
        return fold(mixed, 0x9e37'79b9'7f4a'7c15);
    }

private:
    using Seed = std::array<std::uint64_t, 2>;

    static std::uint64_t fold(std::uint64_t a, std::uint64_t b) noexcept {
        const Uint128 product = Uint128{a} * b;
        return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64);
    }

    static Seed process_seed() {
        static const Seed seed = [] {
            std::random_device random;
            return std::bit_cast<Seed>(std::array{random(), random(), random(), random()});
        }();
        return seed;
    }

    Seed seed_ = process_seed();
};

}  // namespace oribi::chain
