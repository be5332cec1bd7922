#pragma once

#include "tools/chain/state/huge_pages.hpp"

#include <array>
#include <cstddef>
#include <memory>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

namespace oribi::chain {

/// Memory for rows and tables, aligned to 8 bytes. Unlike `malloc` it adds no header and rounds up only that far.
/// Whatever is still allocated goes with the pool.
class Pool {
public:
    [[nodiscard]] void* allocate(std::size_t size) {
        if (size > largest) return allocate_large(size);
        const std::size_t units = units_of(size);
        if (Free*& head = free_[units]; head != nullptr) return std::exchange(head, head->next);
        if (slab_.size() < units * unit) add_slab();
        return std::exchange(slab_, slab_.subspan(units * unit)).data();
    }

    void release(void* block, std::size_t size) noexcept {
        if (size > largest) {
            large_.erase(block);
            return;
        }
        Free*& head = free_[units_of(size)];
        head = new (block) Free{head};
    }

private:
    static constexpr std::size_t unit = 8;
    static constexpr std::size_t largest = 4096;
    static constexpr std::size_t slab_size = 16 * huge_page_size;
    using Memory = std::unique_ptr<std::byte[]>;

    struct Free {
        Free* next;
    };

    struct FreeSlab {
        void operator()(std::byte* slab) const noexcept { HugePages<std::byte>{}.deallocate(slab, slab_size); }
    };
    using Slab = std::unique_ptr<std::byte, FreeSlab>;

    void add_slab() {
        slab_ = {slabs_.emplace_back(Slab{HugePages<std::byte>{}.allocate(slab_size)}).get(), slab_size};
    }

    static std::size_t units_of(std::size_t size) noexcept { return (size + unit - 1) / unit; }

    void* allocate_large(std::size_t size) {
        Memory memory = std::make_unique_for_overwrite<std::byte[]>(size);
        void* block = memory.get();
        large_.emplace(block, std::move(memory));
        return block;
    }

    std::array<Free*, largest / unit + 1> free_{};
    std::span<std::byte> slab_;
    std::vector<Slab> slabs_;
    std::unordered_map<void*, Memory> large_;
};

}  // namespace oribi::chain
