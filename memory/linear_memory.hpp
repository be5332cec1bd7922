#pragma once

#include "memory/mapping.hpp"

namespace oribi::memory {

class LinearMemory {
public:
    LinearMemory() = default;
    LinearMemory(const LinearMemory&) = delete;
    LinearMemory& operator=(const LinearMemory&) = delete;
    virtual ~LinearMemory() = default;

    /// The view keeps its address when the memory is resized.
    [[nodiscard]] const MemoryView& view() const noexcept { return view_; }
    [[nodiscard]] std::uint32_t pages() const noexcept { return static_cast<std::uint32_t>(view_.size / page_size); }

    /// Pages that are added are zero. The base may move. Throws `ResourceError`.
    virtual void resize(std::uint32_t pages) = 0;

protected:
    MemoryView view_;
};

/// The memory of an instance that lives on between calls. It only grows, and never moves.
class LastingMemory final : public LinearMemory {
public:
    explicit LastingMemory(bool is_64) : window_{is_64} { view_.base = window_.base(); }

    void resize(std::uint32_t pages) override {
        window_.resize(pages * page_size);
        view_.size = pages * page_size;
    }

private:
    Window window_;
};

}  // namespace oribi::memory
