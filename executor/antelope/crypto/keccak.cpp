#include "executor/antelope/crypto/keccak.hpp"

#include "support/cpu.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

namespace oribi::antelope::crypto {
namespace {

/// Lane (x, y) of FIPS 202 is at x + 5 y.
using State = std::array<std::uint64_t, 25>;
constexpr std::size_t rate = sizeof(State) - 2 * sizeof(Digest);

/// FIPS 202, 3.2.2.
constexpr auto rotations = [] {
    std::array<int, 25> offsets{};
    for (int t = 0, x = 1, y = 0; t < 24; ++t) {
        offsets[x + 5 * y] = (t + 1) * (t + 2) / 2 % 64;
        x = std::exchange(y, (2 * x + 3 * y) % 5);
    }
    return offsets;
}();

/// FIPS 202, 3.2.5.
constexpr auto round_constants = [] {
    std::array<std::uint64_t, 24> constants{};
    unsigned shift_register = 1;
    for (std::uint64_t& constant : constants) {
        for (int j = 0; j < 7; ++j) {
            constant |= std::uint64_t{shift_register & 1} << ((1 << j) - 1);
            shift_register = shift_register << 1 ^ (shift_register >> 7) * 0x171;
        }
    }
    return constants;
}();

[[gnu::always_inline]] inline void round(const State& in, State& out, std::uint64_t constant) noexcept {
    std::uint64_t parity[5];
#pragma GCC unroll 5
    for (int x = 0; x < 5; ++x) parity[x] = in[x] ^ in[x + 5] ^ in[x + 10] ^ in[x + 15] ^ in[x + 20];
#pragma GCC unroll 5
    for (int y = 0; y < 5; ++y) {
        std::uint64_t row[5];
#pragma GCC unroll 5
        for (int x = 0; x < 5; ++x) {
            const int column = (x + 3 * y) % 5;
            const std::uint64_t theta = parity[(column + 4) % 5] ^ std::rotl(parity[(column + 1) % 5], 1);
            row[x] = std::rotl(in[column + 5 * x] ^ theta, rotations[column + 5 * x]);
        }
#pragma GCC unroll 5
        for (int x = 0; x < 5; ++x) out[x + 5 * y] = row[x] ^ (~row[(x + 1) % 5] & row[(x + 2) % 5]);
    }
    out[0] ^= constant;
}

[[gnu::always_inline]] inline void permute(State& state) noexcept {
    State other;
    for (std::size_t i = 0; i < round_constants.size(); i += 2) {
        round(state, other, round_constants[i]);
        round(other, state, round_constants[i + 1]);
    }
}

[[gnu::target("bmi,bmi2")]] void permute_with_bmi(State& state) noexcept { permute(state); }

void absorb(State& state, const std::byte* block) noexcept {
    for (std::size_t i = 0; i < rate / sizeof state[i]; ++i) {
        std::uint64_t lane = 0;
        std::memcpy(&lane, block + i * sizeof lane, sizeof lane);
        state[i] ^= lane;
    }
    if (const Cpu& cpu = Cpu::get(); cpu.bmi && cpu.bmi2)
        permute_with_bmi(state);
    else
        permute(state);
}

}  // namespace

Digest keccak256(Bytes message, KeccakPadding padding, const Poll& poll) {
    State state{};
    for (; message.size() >= rate; message = message.subspan(rate)) {
        poll();
        absorb(state, message.data());
    }
    std::array<std::byte, rate> last{};
    *std::ranges::copy(message, last.begin()).out = static_cast<std::byte>(padding);
    last.back() |= std::byte{0x80};
    absorb(state, last.data());
    Digest digest;
    std::memcpy(digest.data(), state.data(), digest.size());
    return digest;
}

}  // namespace oribi::antelope::crypto
