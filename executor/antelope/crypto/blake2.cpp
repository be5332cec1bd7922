#include "executor/antelope/crypto/blake2.hpp"

#include <algorithm>
#include <bit>

namespace oribi::antelope::crypto {
namespace {

// RFC 7693, 2.6 and 2.7.
constexpr Blake2State initial_vector = {0x6a09e667f3bcc908, 0xbb67ae8584caa73b, 0x3c6ef372fe94f82b, 0xa54ff53a5f1d36f1,
                                        0x510e527fade682d1, 0x9b05688c2b3e6c1f, 0x1f83d9abfb41bd6b, 0x5be0cd19137e2179};
constexpr std::uint8_t schedules[10][16] = {
    {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}, {14, 10, 4, 8, 9, 15, 13, 6, 1, 12, 0, 2, 11, 7, 5, 3},
    {11, 8, 12, 0, 5, 2, 15, 13, 10, 14, 3, 6, 7, 1, 9, 4}, {7, 9, 3, 1, 13, 12, 11, 14, 2, 6, 5, 10, 4, 0, 15, 8},
    {9, 0, 5, 7, 2, 4, 10, 15, 14, 1, 11, 12, 6, 8, 3, 13}, {2, 12, 6, 10, 0, 11, 8, 3, 4, 13, 7, 5, 15, 14, 1, 9},
    {12, 5, 1, 15, 14, 13, 4, 10, 0, 7, 6, 3, 9, 2, 8, 11}, {13, 11, 7, 14, 12, 1, 3, 9, 5, 0, 15, 4, 8, 6, 2, 10},
    {6, 15, 14, 9, 11, 3, 0, 8, 12, 2, 13, 7, 1, 4, 10, 5}, {10, 2, 8, 4, 7, 6, 1, 5, 15, 11, 9, 14, 3, 12, 13, 0}};

constexpr std::uint32_t rounds_per_poll = 1024;

}  // namespace

void blake2_compress(Blake2State& state, const Blake2Block& block, std::uint32_t rounds, const Poll& poll) {
    std::array<std::uint64_t, 16> v;
    std::ranges::copy(initial_vector, std::ranges::copy(state, v.begin()).out);
    v[12] ^= block.offset_low;
    v[13] ^= block.offset_high;
    if (block.last) v[14] = ~v[14];

    for (std::uint32_t round = 0; round < rounds; ++round) {
        if (round % rounds_per_poll == 0) poll();
        const std::uint8_t* schedule = schedules[round % std::size(schedules)];
        // The four columns of `v`, then its four diagonals.
#pragma GCC unroll 8
        for (int i = 0; i < 8; ++i) {
            const auto at = [&](int row) -> std::uint64_t& { return v[4 * row + (i + i / 4 * row) % 4]; };
            const auto mix = [&](std::uint64_t word, int first, int second) {
                at(3) = std::rotr(at(3) ^ (at(0) += at(1) + word), first);
                at(1) = std::rotr(at(1) ^ (at(2) += at(3)), second);
            };
            mix(block.message[schedule[2 * i]], 32, 24);
            mix(block.message[schedule[2 * i + 1]], 16, 63);
        }
    }
    for (std::size_t i = 0; i < state.size(); ++i) state[i] ^= v[i] ^ v[i + 8];
}

}  // namespace oribi::antelope::crypto
