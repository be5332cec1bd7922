#pragma once

#include "support/memory_left.hpp"

#include <sys/mman.h>

#include <cstddef>
#include <new>

namespace oribi::chain {

inline constexpr std::size_t huge_page_size = 2 * 1024 * 1024;

/// An allocator that asks for huge pages under large blocks. Rows are looked up all over a state of many GiB, and with
/// small pages nearly every lookup would miss the TLB too.
template <class T>
struct HugePages {
    using value_type = T;

    HugePages() = default;
    template <class Other>
    HugePages(const HugePages<Other>& /*other*/) noexcept {}

    [[nodiscard]] T* allocate(std::size_t count) {
        const std::size_t size = count * sizeof(T);
        if (size < huge_page_size) return static_cast<T*>(::operator new(size));
        if (size > 32 * huge_page_size) require_memory(size);
        void* const block = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (block == MAP_FAILED) throw std::bad_alloc{};
        (void)::madvise(block, size, MADV_HUGEPAGE);  // A kernel without them refuses, and small pages work too.
        return static_cast<T*>(block);
    }

    void deallocate(T* block, std::size_t count) noexcept {
        if (const std::size_t size = count * sizeof(T); size < huge_page_size)
            ::operator delete(static_cast<void*>(block));
        else
            ::munmap(static_cast<void*>(block), size);
    }

    friend bool operator==(HugePages, HugePages) noexcept { return true; }
};

}  // namespace oribi::chain
