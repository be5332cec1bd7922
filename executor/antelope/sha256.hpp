#pragma once

// A replay hashes about ten short messages for each action, so a library's set-up would cost more than the hashing.

#include "executor/antelope/serial.hpp"

#include <oribi/antelope/digest.hpp>

namespace oribi::antelope {

enum class ShaUnit : std::uint8_t { portable, cpu };

/// `cpu` if this processor has the SHA instructions.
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
        if (held + size < block_size)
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

/// The hash of the serialised values, end to end.
[[nodiscard]] Digest hash_of(const auto&... values) {
    Sha256 sha;
    pack(sha, values...);
    return sha.finish();
}

/// Hashes independent messages two at a time, which hides the latency of the SHA instructions.
class Sha256Batch {
public:
    explicit Sha256Batch(ShaUnit unit = best_sha_unit()) noexcept : unit_{unit} {}

    /// Copies the values now, and stores their hash in `out` by the time `flush` returns.
    void add(Digest& out, const auto&... values) {
        const std::size_t size = packed_size(values...);
        if (size > max_message) [[unlikely]] {
            out = hash_of(values...);
            return;
        }
        Cursor cursor{reserve(out, size)};
        pack(cursor, values...);
    }

    void flush() noexcept;

private:
    static constexpr std::size_t max_message = 1024;

    struct Job {
        const std::byte* blocks;
        std::size_t count;
        Digest* out;
    };

    /// Room for a message, with its padding in place.
    std::byte* reserve(Digest& out, std::size_t size) noexcept;

    alignas(Sha256::block_size) std::array<std::byte, 8 * max_message> buffer_;
    std::array<Job, 32> jobs_;
    std::size_t used_ = 0;
    std::size_t job_count_ = 0;
    ShaUnit unit_;
};

}  // namespace oribi::antelope
