#include "support/sha256_wide.hpp"

#include "support/sha256_constants.hpp"

#include <immintrin.h>

namespace oribi::sha {
namespace {

#define ORIBI_WIDE gnu::target("avx512f,avx512bw")

/// The same word of each message.
using Words = std::uint32_t __attribute__((vector_size(64)));

/// The exclusive or of three rotations, or with `shifts` of two rotations and a shift.
template <int first, int second, int third, bool shifts = false>
[[ORIBI_WIDE, gnu::always_inline]] inline Words sigma(Words x) noexcept {
    return (x >> first | x << (32 - first)) ^ (x >> second | x << (32 - second)) ^
           (shifts ? x >> third : x >> third | x << (32 - third));
}

[[ORIBI_WIDE, gnu::always_inline]] inline Words big_endian(Words words) noexcept {
    const __m512i order = _mm512_set4_epi32(0x0c0d0e0f, 0x08090a0b, 0x04050607, 0x00010203);
    return reinterpret_cast<Words>(_mm512_shuffle_epi8(reinterpret_cast<__m512i>(words), order));
}

/// Interleaving the first half of the rows with the second, word by word, rotates the bits of each word's position in
/// the matrix by one. So four such steps exchange the rows and the columns of a square, and three turn 8 by 16 into 16
/// by 8.
template <int steps, std::size_t count>
[[ORIBI_WIDE, gnu::always_inline]] inline void transpose(Words (&rows)[count]) noexcept {
#pragma GCC unroll 4
    for (int step = 0; step < steps; ++step) {
        Words mixed[count];
#pragma GCC unroll 8
        for (std::size_t i = 0; i < count / 2; ++i) {
            const Words a = rows[i], b = rows[i + count / 2];
            mixed[2 * i] = __builtin_shufflevector(a, b, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
            mixed[2 * i + 1] =
                __builtin_shufflevector(a, b, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31);
        }
        std::memcpy(rows, mixed, sizeof mixed);
    }
}

[[ORIBI_WIDE, gnu::always_inline]] inline void compress_wide(Words (&state)[8], Words (&w)[16]) noexcept {
    auto [a, b, c, d, e, f, g, h] = state;
#pragma GCC unroll 64
    for (int i = 0; i < 64; ++i) {
        Words& word = w[i % 16];
        if (i >= 16)
            word +=
                sigma<7, 18, 3, true>(w[(i + 1) % 16]) + w[(i + 9) % 16] + sigma<17, 19, 10, true>(w[(i + 14) % 16]);
        const Words t1 = h + round_constants[i] + word + (g ^ (e & (f ^ g))) + sigma<6, 11, 25>(e);
        const Words t2 = sigma<2, 13, 22>(a) + ((a & b) | (c & (a | b)));
        h = g, g = f, f = e, e = d + t1;
        d = c, c = b, b = a, a = t1 + t2;
    }
    const Words sums[] = {a, b, c, d, e, f, g, h};
    for (int i = 0; i < 8; ++i) state[i] += sums[i];
}

[[ORIBI_WIDE]] void hash_lanes(const std::array<Job, wide_lanes>& jobs) noexcept {
    Words state[8];
    for (int i = 0; i < 8; ++i) state[i] = Words{} + initial_state[i];
    for (std::size_t block = 0; block < jobs[0].count; ++block) {
        Words w[wide_lanes];
#pragma GCC unroll 16
        for (std::size_t lane = 0; lane < wide_lanes; ++lane) {
            std::memcpy(&w[lane], jobs[lane].blocks + block * sizeof(Words), sizeof(Words));
            w[lane] = big_endian(w[lane]);
        }
        transpose<4>(w);
        compress_wide(state, w);
    }
    for (Words& words : state) words = big_endian(words);
    transpose<3>(state);
    for (std::size_t lane = 0; lane < wide_lanes; ++lane)
        std::memcpy(jobs[lane].out, reinterpret_cast<const std::byte*>(state) + lane * sizeof(Digest), sizeof(Digest));
}

#undef ORIBI_WIDE

}  // namespace

void hash_wide(const std::array<Job, wide_lanes>& jobs) noexcept { hash_lanes(jobs); }

}  // namespace oribi::sha
