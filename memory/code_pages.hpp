#pragma once

#include "memory/mapping.hpp"

#include <memory>
#include <mutex>
#include <optional>

namespace oribi::memory {

/// Allocates `CodePages`. A process may have only a limited number of mappings, so small allocations share one. Any
/// thread may use it.
class CodeSpace {
    friend class CodePages;
    struct Region;

    std::mutex mutex_;
    std::weak_ptr<Region> open_;
};

/// Room for code that is added to while it runs. The pages are written at one address and executed at another.
class CodePages {
public:
    /// Throws `ResourceError`.
    CodePages(CodeSpace& space, std::size_t size);
    CodePages(const CodePages&) = delete;
    CodePages& operator=(const CodePages&) = delete;
    ~CodePages();

    [[nodiscard]] std::span<const std::byte> bytes() const noexcept { return {executable_, writable_.size()}; }

    /// The address at which some bytes are written, and the one at which they run.
    struct Room {
        std::byte* writable;
        const std::byte* executable;
    };

    /// Takes the next `size` bytes, or returns nothing if fewer are left.
    [[nodiscard]] std::optional<Room> take(std::size_t size) noexcept;

private:
    std::shared_ptr<CodeSpace::Region> region_;
    std::span<std::byte> writable_;
    const std::byte* executable_;
    std::size_t used_ = 0;
};

}  // namespace oribi::memory
