#pragma once

#include "tools/chain/types.hpp"

namespace oribi::chain {

/// Unaligned bytes that stay where they are until `clear`, which keeps the memory for the next use.
class Arena {
public:
    [[nodiscard]] std::span<std::byte> allocate(std::size_t size) {
        if (size > free_.size()) [[unlikely]]
            next_chunk(size);
        return std::exchange(free_, free_.subspan(size)).first(size);
    }

    /// Serialises the values.
    Bytes store(const auto&... values) {
        const std::span<std::byte> room = allocate(packed_size(values...));
        Cursor cursor{room.data()};
        pack(cursor, values...);
        return room;
    }

    Bytes copy(Bytes bytes) { return store(Verbatim{bytes}); }

    struct Mark {
        std::size_t large = 0;
        std::size_t chunks = 0;
        std::span<std::byte> free;
    };

    [[nodiscard]] Mark mark() const noexcept { return {large_.size(), used_chunks_, free_}; }

    /// Gives up what was allocated since `mark`.
    void rewind(const Mark& mark) noexcept {
        large_.resize(mark.large);
        used_chunks_ = mark.chunks;
        free_ = mark.free;
    }

    void clear() noexcept { rewind({}); }

private:
    static constexpr std::size_t chunk_size = 256 * 1024;
    using Chunk = std::unique_ptr<std::byte[]>;

    void next_chunk(std::size_t size) {
        if (size > chunk_size) {
            free_ = {large_.emplace_back(std::make_unique_for_overwrite<std::byte[]>(size)).get(), size};
            return;
        }
        if (used_chunks_ == chunks_.size()) chunks_.push_back(std::make_unique_for_overwrite<std::byte[]>(chunk_size));
        free_ = {chunks_[used_chunks_++].get(), chunk_size};
    }

    std::vector<Chunk> chunks_;
    std::vector<Chunk> large_;
    std::size_t used_chunks_ = 0;
    std::span<std::byte> free_;
};

}  // namespace oribi::chain
