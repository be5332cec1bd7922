#pragma once

#include "memory/mapping.hpp"

namespace oribi::memory {

/// Room for code that is added to while it runs. The pages are written at one address and executed at another.
class CodePages {
public:
    /// Throws `ResourceError`.
    explicit CodePages(std::size_t size);

    [[nodiscard]] std::span<const std::byte> bytes() const noexcept { return {executable_.data(), executable_.size()}; }

    /// Where the code now is, or null if there is no room for it.
    [[nodiscard]] const std::byte* append(std::span<const std::byte> code) noexcept;

private:
    Mapping writable_;
    Mapping executable_;
    std::size_t used_ = 0;
};

}  // namespace oribi::memory
