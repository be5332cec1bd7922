#pragma once

#include "tools/chain/state/slabs.hpp"

#include <array>
#include <memory>
#include <unordered_map>

namespace oribi::chain {

/// Memory for the objects of a state, aligned to 8 bytes. Unlike `malloc` it adds no header and rounds small blocks up
/// only that far. Blocks of one size lie together, so the inner nodes of trees, which every search reads, share their
/// pages with no cold row. Whatever is still allocated goes with the pool.
class Pool {
public:
    static constexpr std::size_t alignment = 8;

    explicit Pool(std::filesystem::path folder = {}) : slabs{std::move(folder)} {}

    [[nodiscard]] void* allocate(std::size_t size) {
        if (size > largest) return allocate_on_heap(size);
        size = rounded(size);
        Bin& bin = bin_of(size);
        if (bin.free != nullptr) return std::exchange(bin.free, bin.free->next);
        if (bin.fresh.empty()) refill(bin, size);
        return std::exchange(bin.fresh, bin.fresh.subspan(size)).data();
    }

    void release(void* block, std::size_t size) noexcept {
        if (size > largest) {
            on_heap_.erase(block);
            heap_size_ -= size;
            return;
        }
        Free*& head = bin_of(rounded(size)).free;
        head = new (block) Free{head};
    }

    /// The bytes that it has taken from the system.
    [[nodiscard]] std::uint64_t size() const noexcept { return slabs.size() + heap_size_; }

    Slabs slabs;

private:
    static constexpr std::size_t largest_fine = 4096;
    static constexpr std::size_t coarse_step = 128;
    static constexpr std::size_t largest = 64 * 1024;

    struct Free {
        Free* next;
    };

    struct Bin {
        Free* free = nullptr;
        std::span<std::byte> fresh;
    };

    static std::size_t rounded(std::size_t size) noexcept {
        const std::size_t step = size <= largest_fine ? alignment : coarse_step;
        return (size + step - 1) & -step;
    }

    Bin& bin_of(std::size_t size) noexcept {
        return size <= largest_fine ? fine_[size / alignment] : coarse_[size / coarse_step];
    }

    void refill(Bin& bin, std::size_t size);
    void* allocate_on_heap(std::size_t size);

    std::array<Bin, largest_fine / alignment + 1> fine_;
    std::array<Bin, largest / coarse_step + 1> coarse_;
    std::span<std::byte> slab_;
    std::unordered_map<void*, std::unique_ptr<std::byte[]>> on_heap_;
    std::uint64_t heap_size_ = 0;
};

/// Puts a container in a pool.
template <class T>
struct InPool {
    using value_type = T;

    InPool(Pool& home) noexcept : pool{&home} {}
    template <class Other>
    InPool(const InPool<Other>& other) noexcept : pool{other.pool} {}

    [[nodiscard]] T* allocate(std::size_t count) {
        static_assert(alignof(T) <= Pool::alignment);
        return static_cast<T*>(pool->allocate(count * sizeof(T)));
    }
    void deallocate(T* block, std::size_t count) noexcept {
        pool->release(static_cast<void*>(block), count * sizeof(T));
    }

    friend bool operator==(InPool, InPool) = default;

    Pool* pool;
};

}  // namespace oribi::chain
