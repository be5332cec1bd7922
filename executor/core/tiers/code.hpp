#pragma once

#include "compiler/service/image.hpp"
#include "memory/layout.hpp"

#include <algorithm>
#include <optional>
#include <span>

namespace oribi::core {

/// The rows of a table that start at an offset or before it.
template <class Row>
[[nodiscard]] std::span<const Row> up_to(const std::vector<Row>& rows, std::uint32_t offset) noexcept {
    return {rows.begin(), std::ranges::upper_bound(rows, offset, {}, &Row::offset)};
}

/// What the code at one address has on the stack.
struct CodeFrame {
    std::uint32_t size = 0;  ///< Includes the return address. It is 0 where guest code ends.
    std::uint32_t function = service::Image::no_function;
    /// The rows that cover `offset` are functions that were inlined here. A later row is inlined more deeply.
    std::span<const service::Image::Inlined> inlined;
    std::uint32_t offset = 0;
    std::uint32_t site = 0;  ///< Where the innermost function is, if the module has source lines.
    // The next two members are valid at a call that may throw, in a module with handlers.
    layout::SavedRegisters saved;
    std::uintptr_t landing = 0;  ///< Where the function tries to catch what that call throws.

    /// Calls `visit` with the index and the site of each function in this frame, innermost first, until `visit` returns
    /// false.
    [[nodiscard]] bool visit_functions(auto visit) const noexcept {
        constexpr std::uint32_t none = service::Image::no_function;
        std::uint32_t at = site;
        for (auto row = inlined.rbegin(); row != inlined.rend(); ++row) {
            if (offset - row->offset >= row->size) continue;
            if (row->function != none && !visit(row->function, at)) return false;
            at = row->call_site;
        }
        return function == none || visit(function, at);
    }
};

/// The native code of a module, from whichever compiler.
class Code {
public:
    Code(const Code&) = delete;
    Code& operator=(const Code&) = delete;
    virtual ~Code() = default;

    /// Returns a function's code, which may be null if nothing outside the module can call the function.
    [[nodiscard]] const void* function(std::uint32_t index) const noexcept { return functions_[index]; }
    [[nodiscard]] layout::Entry entry(std::uint32_t type) const noexcept { return entries_[type]; }

    /// The most stack that one call of a contract takes: a function's frame, and that of a helper which leads to it.
    [[nodiscard]] std::size_t bytes_per_call() const noexcept { return 2 * largest_frame_; }

    // These three are async-signal-safe.

    /// Describes the frame at `pc`, or returns nothing if that address is not in this code.
    [[nodiscard]] virtual std::optional<CodeFrame> frame_at(std::uintptr_t pc) const noexcept = 0;
    [[nodiscard]] bool contains(std::uintptr_t pc) const noexcept { return frame_at(pc).has_value(); }

    /// Calls `visit` with each frame that is live and its stack pointer, innermost first, while it returns true.
    template <class Visit>
    void walk_frames(std::uintptr_t pc, const std::byte* sp, std::span<const std::byte> stack,
                     Visit visit) const noexcept {
        for (std::optional<CodeFrame> frame; (frame = frame_at(pc)) && frame->size != 0;) {
            if (!visit(*frame, sp)) return;
            sp += frame->size;
            if (sp - sizeof pc < stack.data() || sp > stack.data() + stack.size()) return;
            std::memcpy(&pc, sp - sizeof pc, sizeof pc);
            --pc;  // Into the call instruction.
        }
    }

protected:
    Code(std::size_t functions, std::size_t types) : functions_(functions), entries_(types) {}

    std::vector<const void*> functions_;
    std::vector<layout::Entry> entries_;
    std::size_t largest_frame_ = 0;
};

}  // namespace oribi::core
