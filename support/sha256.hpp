#pragma once

// A replay hashes about ten short messages for each action, so a library's set-up would cost more than the hashing.
// The code cache shares it, which keeps the core free of a crypto library that could clash with a node's.

#include <oribi/api.hpp>

#include <array>
#include <cstring>

namespace oribi::sha {

using Digest = std::array<std::byte, 32>;

/// `cpu` has the SHA instructions, and `wide` has AVX-512 besides.
enum class ShaUnit : std::uint8_t { portable, cpu, wide };

/// The last of them that this processor has.
[[nodiscard]] ShaUnit best_sha_unit() noexcept;

/// A sink that hashes one message.
class Sha256 {
public:
    using State = std::array<std::uint32_t, 8>;
    static constexpr std::size_t block_size = 64;

    explicit Sha256(ShaUnit unit = best_sha_unit()) noexcept;

    void append(const void* data, std::size_t size) noexcept {
        const std::size_t held = length_ % block_size;
        length_ += size;
        if (size < block_size - held)
            std::memcpy(buffer_.data() + held, data, size);
        else
            absorb(held, {static_cast<const std::byte*>(data), size});
    }

    [[nodiscard]] Digest finish() noexcept;

private:
    void absorb(std::size_t held, Bytes more) noexcept;

    State state_;
    std::uint64_t length_ = 0;
    std::array<std::byte, 3 * block_size> buffer_;
    ShaUnit unit_;
};

[[nodiscard]] Digest digest_of(Bytes bytes) noexcept;

/// A padded message, and where its hash goes.
struct Job {
    const std::byte* blocks;
    std::size_t count;
    Digest* out;
};

/// Hashes independent messages side by side: sixteen with AVX-512, or else two, which hides the latency of the SHA
/// instructions.
class Sha256Batch {
public:
    explicit Sha256Batch(ShaUnit unit = best_sha_unit()) noexcept : unit_{unit} {}

    static constexpr std::size_t max_message = 1024;

    /// Room for a message of up to `max_message` bytes. Its hash is in `out` by the time `flush` returns.
    std::byte* reserve(Digest& out, std::size_t size) noexcept;

    void flush() noexcept;

private:
    /// Hashes the jobs that have enough others of their length, and removes them.
    void hash_groups() noexcept;

    alignas(Sha256::block_size) std::array<std::byte, 16 * max_message> buffer_;
    std::array<Job, 128> jobs_;
    std::size_t used_ = 0;
    std::size_t job_count_ = 0;
    ShaUnit unit_;
};

}  // namespace oribi::sha
