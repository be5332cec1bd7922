#pragma once

#include "memory/mapping.hpp"

#include <memory>
#include <optional>
#include <vector>

namespace oribi::memory {

/// One file of pages, mapped at many addresses. Mirror n shows the first n pages and then a guard, so a memory changes
/// its size by changing its base. Sizes without a mirror share one window that `mprotect` resizes.
class Mirrors {
public:
    static constexpr std::size_t max_mirrors = 64;
    /// The most mirrors that the whole process keeps. They take 80 of its 128 TiB of address space, and about 41,000 of
    /// Linux's usual 65,530 mappings.
    static constexpr std::size_t process_budget = 20'480;

    /// Memories of more than `max_mirrored_pages` always use the shared window.
    explicit Mirrors(std::uint32_t max_mirrored_pages);
    Mirrors(const Mirrors&) = delete;
    Mirrors& operator=(const Mirrors&) = delete;
    ~Mirrors();

    /// The base of a window that shows exactly `pages` pages. It may invalidate the bases returned before.
    [[nodiscard]] std::byte* window(std::uint32_t pages) {
        if (pages < by_pages_.size() && by_pages_[pages].base != nullptr) [[likely]] {
            by_pages_[pages].last_used = clock_;
            return by_pages_[pages].base;
        }
        return map(pages);
    }

    /// Whether the process has the full budget of mirrors and has used less than a quarter of it.
    [[nodiscard]] static bool plentiful();

    /// Counts an action, which is the unit of a mirror's age.
    void tick() noexcept { ++clock_; }

    /// Zeroes the first `bytes` by giving their memory back to the system.
    void discard(std::uint64_t bytes) const;

private:
    struct Entry {
        std::byte* base = nullptr;
        std::uint64_t last_used = 0;
    };
    struct Mirror;
    struct File;

    std::byte* map(std::uint32_t pages);
    void evict_if_stale();

    std::unique_ptr<File> file_;
    /// The shared window is reserved at construction, so that no action can lack address space. Until it is needed it
    /// shows no file, and the kernel counts it and the guards beside it as one mapping.
    Window shared_;
    bool shared_shows_file_ = false;
    std::vector<std::unique_ptr<Mirror>> mirrors_;
    std::vector<Entry> by_pages_;
    std::uint64_t clock_ = 0;
};

}  // namespace oribi::memory
