#include "support/sha256.hpp"

#include "support/cpu.hpp"

#include <immintrin.h>

#include <algorithm>
#include <bit>

namespace oribi::sha {
namespace {

using State = Sha256::State;
constexpr std::size_t block_size = Sha256::block_size;

// FIPS 180-4, 5.3.3 and 4.2.2.
constexpr State initial_state = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
                                 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};
alignas(16) constexpr std::uint32_t round_constants[64] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2};

void compress_portable(State& state, const std::byte* blocks, std::size_t count) noexcept {
    using std::rotr;
    for (; count != 0; --count, blocks += block_size) {
        std::uint32_t w[64];
        std::memcpy(w, blocks, block_size);
        for (int i = 0; i < 16; ++i) w[i] = __builtin_bswap32(w[i]);
        for (int i = 16; i < 64; ++i) {
            w[i] = w[i - 16] + (rotr(w[i - 15], 7) ^ rotr(w[i - 15], 18) ^ w[i - 15] >> 3) + w[i - 7] +
                   (rotr(w[i - 2], 17) ^ rotr(w[i - 2], 19) ^ w[i - 2] >> 10);
        }
        State v = state;
#pragma GCC unroll 8
        for (int i = 0; i < 64; ++i) {
            const auto [a, b, c, d, e, f, g, h] = v;
            const std::uint32_t t1 =
                h + (rotr(e, 6) ^ rotr(e, 11) ^ rotr(e, 25)) + ((e & f) ^ (~e & g)) + round_constants[i] + w[i];
            const std::uint32_t t2 = (rotr(a, 2) ^ rotr(a, 13) ^ rotr(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
            v = {t1 + t2, a, b, c, d + t1, e, f, g};
        }
        for (std::size_t i = 0; i < state.size(); ++i) state[i] += v[i];
    }
}

#define ORIBI_SHA gnu::target("sha,sse4.1")

/// One message in flight. The instructions want the state as the words ABEF and CDGH, highest first.
struct Lane {
    __m128i abef;
    __m128i cdgh;
    const std::byte* next;
};

[[ORIBI_SHA]] inline __m128i load(const void* address) noexcept {
    return _mm_loadu_si128(static_cast<const __m128i*>(address));
}

[[ORIBI_SHA]] inline __m128i swap_bytes(__m128i words) noexcept {
    return _mm_shuffle_epi8(words, _mm_set_epi8(12, 13, 14, 15, 8, 9, 10, 11, 4, 5, 6, 7, 0, 1, 2, 3));
}

[[ORIBI_SHA]] inline Lane start(const State& state, const std::byte* blocks) noexcept {
    const __m128i abcd = _mm_shuffle_epi32(load(state.data()), 0x1b);
    const __m128i efgh = _mm_shuffle_epi32(load(state.data() + 4), 0x1b);
    return {_mm_unpackhi_epi64(efgh, abcd), _mm_unpacklo_epi64(efgh, abcd), blocks};
}

/// Stores the words A to H: as a state, or big-endian as a digest.
template <class Out>
[[ORIBI_SHA]] inline void store(const Lane& lane, Out& out) noexcept {
    __m128i words[] = {_mm_shuffle_epi32(_mm_unpackhi_epi64(lane.cdgh, lane.abef), 0x1b),
                       _mm_shuffle_epi32(_mm_unpacklo_epi64(lane.cdgh, lane.abef), 0x1b)};
    if constexpr (std::same_as<Out, Digest>)
        for (__m128i& half : words) half = swap_bytes(half);
    std::memcpy(out.data(), words, sizeof words);
}

/// Four rounds. `w` holds the latest 16 words of the message schedule.
[[ORIBI_SHA, gnu::always_inline]] inline void rounds(Lane& lane, __m128i (&w)[4], int step) noexcept {
    __m128i& words = w[step % 4];
    if (step < 4) {
        words = swap_bytes(load(lane.next + 16 * step));
    } else {
        const __m128i latest = w[(step + 3) % 4];
        words = _mm_sha256msg1_epu32(words, w[(step + 1) % 4]);
        words = _mm_sha256msg2_epu32(_mm_add_epi32(words, _mm_alignr_epi8(latest, w[(step + 2) % 4], 4)), latest);
    }
    const __m128i sum = _mm_add_epi32(words, load(round_constants + 4 * step));
    lane.cdgh = _mm_sha256rnds2_epu32(lane.cdgh, lane.abef, sum);
    lane.abef = _mm_sha256rnds2_epu32(lane.abef, lane.cdgh, _mm_shuffle_epi32(sum, 0x0e));
}

/// Takes `count` blocks from each lane, with their rounds interleaved.
template <std::size_t width>
[[ORIBI_SHA, gnu::always_inline]] inline void advance(std::array<Lane, width>& lanes, std::size_t count) noexcept {
    for (; count != 0; --count) {
        const std::array<Lane, width> before = lanes;
        __m128i w[width][4];
#pragma GCC unroll 16
        for (int step = 0; step < 16; ++step) {
#pragma GCC unroll 2
            for (std::size_t i = 0; i < width; ++i) rounds(lanes[i], w[i], step);
        }
        for (std::size_t i = 0; i < width; ++i) {
            lanes[i] = {_mm_add_epi32(lanes[i].abef, before[i].abef), _mm_add_epi32(lanes[i].cdgh, before[i].cdgh),
                        before[i].next + block_size};
        }
    }
}

template <class Out>
[[ORIBI_SHA]] void compress_cpu(const State& state, const std::byte* blocks, std::size_t count, Out& out) noexcept {
    std::array lanes{start(state, blocks)};
    advance(lanes, count);
    store(lanes[0], out);
}

/// Hashes two padded messages of `count` blocks each.
[[ORIBI_SHA]] void hash_two(const std::byte* first, const std::byte* second, std::size_t count, Digest& first_out,
                            Digest& second_out) noexcept {
    std::array lanes{start(initial_state, first), start(initial_state, second)};
    advance(lanes, count);
    store(lanes[0], first_out);
    store(lanes[1], second_out);
}

#undef ORIBI_SHA

void compress(ShaUnit unit, State& state, const std::byte* blocks, std::size_t count) noexcept {
    if (unit == ShaUnit::cpu)
        compress_cpu(state, blocks, count, state);
    else
        compress_portable(state, blocks, count);
}

void compress_last(ShaUnit unit, State state, const std::byte* blocks, std::size_t count, Digest& out) noexcept {
    if (unit == ShaUnit::cpu) return compress_cpu(state, blocks, count, out);
    compress_portable(state, blocks, count);
    for (std::uint32_t& word : state) word = __builtin_bswap32(word);
    out = std::bit_cast<Digest>(state);
}

/// Pads the last `held` bytes of a message and returns the number of blocks. It writes up to 65 bytes past them.
inline std::size_t pad(std::byte* tail, std::size_t held, std::uint64_t length) noexcept {
    const std::size_t count = (held + 8) / block_size + 1;
    const std::uint64_t bits = __builtin_bswap64(8 * length);
    tail[held] = std::byte{0x80};
    std::memset(tail + held + 1, 0, block_size);
    std::memcpy(tail + count * block_size - sizeof bits, &bits, sizeof bits);
    return count;
}

}  // namespace

ShaUnit best_sha_unit() noexcept {
    static const ShaUnit unit = Cpu::get().sha ? ShaUnit::cpu : ShaUnit::portable;
    return unit;
}

Digest digest_of(Bytes bytes) noexcept {
    Sha256 sha;
    if (!bytes.empty()) sha.append(bytes.data(), bytes.size());
    return sha.finish();
}

Sha256::Sha256(ShaUnit unit) noexcept : state_{initial_state}, unit_{unit} {}

void Sha256::absorb(std::size_t held, Bytes more) noexcept {
    if (held != 0) {
        std::memcpy(buffer_.data() + held, more.data(), block_size - held);
        compress(unit_, state_, buffer_.data(), 1);
        more = more.subspan(block_size - held);
    }
    if (more.size() >= block_size) compress(unit_, state_, more.data(), more.size() / block_size);
    std::ranges::copy(more.last(more.size() % block_size), buffer_.begin());
}

Digest Sha256::finish() noexcept {
    Digest digest;
    compress_last(unit_, state_, buffer_.data(), pad(buffer_.data(), length_ % block_size, length_), digest);
    return digest;
}

std::byte* Sha256Batch::reserve(Digest& out, std::size_t size) noexcept {
    if (job_count_ == jobs_.size() || used_ + size + 2 * block_size > buffer_.size()) flush();
    std::byte* message = buffer_.data() + used_;
    const std::size_t count = pad(message, size, size);
    jobs_[job_count_++] = {message, count, &out};
    used_ += count * block_size;
    return message;
}

void Sha256Batch::flush() noexcept {
    for (std::size_t i = 0; i < job_count_; ++i) {
        const Job& job = jobs_[i];
        if (unit_ == ShaUnit::cpu && i + 1 < job_count_ && jobs_[i + 1].count == job.count) {
            const Job& partner = jobs_[++i];
            hash_two(job.blocks, partner.blocks, job.count, *job.out, *partner.out);
        } else {
            compress_last(unit_, initial_state, job.blocks, job.count, *job.out);
        }
    }
    used_ = job_count_ = 0;
}

}  // namespace oribi::sha
