#pragma once

#include <oribi/value.hpp>

#include <initializer_list>
#include <iterator>

namespace oribi::differential {

/// SplitMix64, so that a seed means the same with every standard library. Draw from it in separate statements: the
/// order in which arguments are evaluated differs between compilers.
class Random {
public:
    explicit Random(std::uint64_t seed) noexcept : state_{seed} { state_ = bits(); }

    std::uint64_t bits() noexcept {
        std::uint64_t z = state_ += 0x9e37'79b9'7f4a'7c15;
        z = (z ^ z >> 30) * 0xbf58'476d'1ce4'e5b9;
        z = (z ^ z >> 27) * 0x94d0'49bb'1331'11eb;
        return z ^ z >> 31;
    }

    std::uint32_t below(std::size_t end) noexcept { return bits() % end; }
    std::uint32_t between(std::uint32_t first, std::uint32_t last) noexcept { return first + below(last - first + 1); }
    bool percent(unsigned chance) noexcept { return below(100) < chance; }

    template <class T>
    T pick(std::initializer_list<T> items) noexcept {
        return items.begin()[below(items.size())];
    }
    const auto& pick(const auto& items) noexcept { return items[below(std::size(items))]; }

    /// A small number on which few operators trap.
    [[nodiscard]] Value tame(ValueType type);
    /// Mostly a number at which some operator changes its behaviour.
    [[nodiscard]] Value edgy(ValueType type);

private:
    std::uint64_t edgy_integer(unsigned width);
    template <class Float>
    std::uint64_t edgy_float();

    std::uint64_t state_;
};

}  // namespace oribi::differential
