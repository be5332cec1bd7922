#include "support/sha256.hpp"

#include "support/cpu.hpp"
#include "support/sha256_constants.hpp"
#include "support/sha256_wide.hpp"

#include <immintrin.h>

#include <algorithm>
#include <bit>

namespace oribi::sha {
namespace {

using State = Sha256::State;
constexpr std::size_t block_size = Sha256::block_size;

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
    if (unit >= ShaUnit::cpu)
        compress_cpu(state, blocks, count, state);
    else
        compress_portable(state, blocks, count);
}

void compress_last(ShaUnit unit, State state, const std::byte* blocks, std::size_t count, Digest& out) noexcept {
    if (unit >= ShaUnit::cpu) return compress_cpu(state, blocks, count, out);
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
    static const ShaUnit unit = !Cpu::get().sha ? ShaUnit::portable : Cpu::get().avx512 ? ShaUnit::wide : ShaUnit::cpu;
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

void Sha256Batch::hash_groups() noexcept {
    constexpr std::size_t longest = 6, fewest = 9;
    struct Group {
        std::array<Job, wide_lanes> jobs;
        std::size_t size = 0;
    };
    std::array<Group, longest> by_length;
    std::size_t left = 0;
    for (const Job job : std::span{jobs_}.first(job_count_)) {
        if (job.count > longest) {
            jobs_[left++] = job;
            continue;
        }
        Group& group = by_length[job.count - 1];
        group.jobs[group.size++] = job;
        if (group.size < wide_lanes) continue;
        hash_wide(group.jobs);
        group.size = 0;
    }
    for (Group& group : by_length) {
        if (group.size >= fewest) {
            std::fill(group.jobs.begin() + group.size, group.jobs.end(), group.jobs[0]);
            hash_wide(group.jobs);
        } else {
            for (const Job& job : std::span{group.jobs}.first(group.size)) jobs_[left++] = job;
        }
    }
    job_count_ = left;
}

void Sha256Batch::flush() noexcept {
    if (unit_ == ShaUnit::wide) hash_groups();
    for (std::size_t i = 0; i < job_count_; ++i) {
        const Job& job = jobs_[i];
        if (unit_ >= ShaUnit::cpu && i + 1 < job_count_ && jobs_[i + 1].count == job.count) {
            const Job& partner = jobs_[++i];
            hash_two(job.blocks, partner.blocks, job.count, *job.out, *partner.out);
        } else {
            compress_last(unit_, initial_state, job.blocks, job.count, *job.out);
        }
    }
    used_ = job_count_ = 0;
}

}  // namespace oribi::sha
