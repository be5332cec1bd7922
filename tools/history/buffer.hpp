#pragma once

#include "tools/chain/types.hpp"

#include <functional>

namespace oribi::history {

using antelope::pack, antelope::pack_count;

/// A sink for `pack` that keeps its memory. Unlike with a `Writer`, a small field costs a comparison and a move.
class Buffer {
public:
    void append(const void* data, std::size_t size) { std::memcpy(extend(size).data(), data, size); }

    /// Adds bytes for the caller to fill.
    std::span<std::byte> extend(std::size_t size) {
        if (size > room_.size() - size_) [[unlikely]]
            grow(size);
        return {room_.data() + std::exchange(size_, size_ + size), size};
    }

    /// Keeps only the first bytes.
    void truncate(std::size_t size) noexcept { size_ = size; }

    [[nodiscard]] std::byte& at(std::size_t offset) { return room_.at(offset); }
    [[nodiscard]] std::size_t size() const noexcept { return size_; }
    [[nodiscard]] Bytes bytes() const noexcept { return {room_.data(), size_}; }

private:
    [[gnu::noinline]] void grow(std::size_t more) { room_.resize(2 * size_ + more); }

    antelope::Blob room_;
    std::size_t size_ = 0;
};

using ByteSink = std::function<void(Bytes)>;

/// The tag before a record that may have several versions.
template <std::uint8_t number>
inline constexpr std::uint8_t version = number;

}  // namespace oribi::history
