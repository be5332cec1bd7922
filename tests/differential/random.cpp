#include "tests/differential/random.hpp"

#include <cmath>
#include <limits>

namespace oribi::differential {

Value Random::tame(ValueType type) {
    const std::uint32_t number = between(1, 300);
    if (type == ValueType::f32) return static_cast<float>(number) / 8;
    if (type == ValueType::f64) return static_cast<double>(number) / 3;
    return type == ValueType::v128 ? edgy(type) : Value{type, {number, 0}};
}

std::uint64_t Random::edgy_integer(unsigned width) {
    const std::uint64_t nudge = pick({0, 0, 1, -1});
    const std::uint64_t mask = ~std::uint64_t{0} >> (64 - width);
    switch (below(6)) {
    case 0: return nudge & mask;
    case 1: return (pick({2, 7, 8, 16, 32, 64, 128, 256}) + nudge) & mask;
    case 2: return ((std::uint64_t{1} << (width - 1)) + nudge) & mask;
    case 3: return ((std::uint64_t{1} << below(width)) + nudge) & mask;
    case 4: return (nudge - (std::uint64_t{1} << below(width))) & mask;
    default: return bits() & mask;
    }
}

template <class Float>
std::uint64_t Random::edgy_float() {
    using Limits = std::numeric_limits<Float>;
    const auto bits_of = [](Float value) { return Value{value}.bits().low; };
    const std::uint64_t sign = percent(40) ? bits_of(-Float{0}) : 0;
    const std::uint64_t quiet = std::uint64_t{1} << (Limits::digits - 2);
    const std::uint64_t nudge = pick({0, 0, 1, -1});
    switch (below(8)) {
    case 0: return sign | bits_of(pick<Float>({0, 0, 1, 1, 2, Limits::infinity(), Limits::quiet_NaN()}));
    case 1: return sign | bits_of(Limits::infinity()) | (1 + bits() % (quiet - 1));
    case 2: return sign | bits_of(Limits::infinity()) | quiet | bits() % quiet;
    case 3: return sign | (bits_of(pick<Float>({0.5, 1, 1.5, 2.5, Limits::min(), Limits::max()})) + nudge);
    case 4: return sign | (bits_of(std::ldexp(Float{1}, pick({23, 24, 31, 31, 32, 52, 53, 63, 64}))) + nudge);
    case 5: return sign | bits_of(pick<Float>({Limits::denorm_min(), Float(0x1p31 + 1), Float(0x1p31 + 0.5)}));
    case 6: return sign | bits_of(static_cast<Float>(below(1000)) / 4);
    default: return bits() >> (64 - 8 * sizeof(Float));
    }
}

Value Random::edgy(ValueType type) {
    switch (type) {
    case ValueType::i32: return {type, {edgy_integer(32), 0}};
    case ValueType::f32: return {type, {edgy_float<float>(), 0}};
    case ValueType::f64: return {type, {edgy_float<double>(), 0}};
    case ValueType::v128: break;
    default: return {type, {edgy_integer(64), 0}};
    }
    const unsigned width = pick({8, 16, 32, 64});
    const bool floats = width >= 32 && percent(50);
    const auto half = [&] {
        std::uint64_t lanes = 0;
        for (unsigned shift = 0; shift < 64; shift += width)
            lanes |= (!floats       ? edgy_integer(width)
                      : width == 32 ? edgy_float<float>()
                                    : edgy_float<double>())
                     << shift;
        return lanes;
    };
    return {type, {half(), half()}};
}

}  // namespace oribi::differential
