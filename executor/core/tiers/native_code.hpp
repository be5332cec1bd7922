#pragma once

#include "executor/core/tiers/code.hpp"
#include "memory/mapping.hpp"

namespace oribi::core {

/// An image, mapped so that it can run. It is never writable and executable at once.
class MappedImage {
public:
    explicit MappedImage(const service::Image& image);

    [[nodiscard]] const std::byte* base() const noexcept { return mapping_.data(); }
    [[nodiscard]] bool holds(std::uintptr_t pc) const noexcept {
        return pc - reinterpret_cast<std::uintptr_t>(base()) < mapping_.size();
    }
    [[nodiscard]] std::size_t largest_frame() const noexcept;
    [[nodiscard]] std::optional<CodeFrame> frame_at(std::uintptr_t pc) const noexcept;

private:
    memory::Mapping mapping_;
    std::vector<service::Image::Symbol> symbols_;
    std::vector<service::Image::FrameSize> frames_;
    std::vector<service::Image::Inlined> inlined_;
    std::vector<service::Image::Site> sites_;
    std::vector<service::Image::Saves> saves_;
    std::vector<service::Image::Handler> handlers_;
};

/// A whole module from LLVM.
class NativeCode final : public Code {
public:
    NativeCode(const service::Image& image, std::size_t functions, std::size_t types);

    [[nodiscard]] const void* base() const noexcept { return image_.base(); }
    [[nodiscard]] std::optional<CodeFrame> frame_at(std::uintptr_t pc) const noexcept override {
        return image_.frame_at(pc);
    }

private:
    MappedImage image_;
};

}  // namespace oribi::core
