#pragma once

#include "compiler/service/image.hpp"
#include "memory/layout.hpp"
#include "memory/mapping.hpp"

#include <algorithm>

namespace oribi::core {

/// An image, mapped so that it can run. It is never writable and executable at once.
class NativeCode {
public:
    NativeCode(const service::Image& image, std::size_t functions, std::size_t types);

    [[nodiscard]] const void* base() const noexcept { return mapping_.data(); }

    /// Null for a function that neither escapes nor is called.
    [[nodiscard]] const void* function(std::uint32_t index) const noexcept { return functions_[index]; }
    [[nodiscard]] layout::Entry entry(std::uint32_t type) const noexcept { return entries_[type]; }

    /// The most stack that one WebAssembly call takes: a function's frame, and that of a helper which leads to it.
    [[nodiscard]] std::size_t bytes_per_call() const noexcept { return 2 * largest_frame_; }

    [[nodiscard]] bool contains(std::uintptr_t pc) const noexcept { return pc - start() < mapping_.size(); }

    /// Calls `visit` with the index of each function that is live, innermost first, while it returns true.
    /// Async-signal-safe.
    template <class Visit>
    void walk(std::uintptr_t pc, const std::byte* sp, std::span<const std::byte> stack, Visit visit) const noexcept {
        while (contains(pc)) {
            const auto offset = static_cast<std::uint32_t>(pc - start());
            const service::Image::Symbol* const symbol = last_at(symbols_, offset);
            const service::Image::FrameSize* const frame = last_at(frames_, offset);
            if (symbol == nullptr || frame == nullptr || symbol->kind == service::Image::SymbolKind::entry) return;
            // Of the rows that cover an offset, the more deeply inlined come later.
            for (const auto* row = last_at(inlined_, offset); row != nullptr && row->offset >= symbol->offset;
                 row = row == inlined_.data() ? nullptr : row - 1)
                if (offset - row->offset < row->size && !visit(row->function)) return;
            if (symbol->index != service::Image::no_function && !visit(symbol->index)) return;

            sp += frame->size;
            if (sp - sizeof pc < stack.data() || sp > stack.data() + stack.size()) return;
            std::memcpy(&pc, sp - sizeof pc, sizeof pc);
            --pc;  // Into the call instruction.
        }
    }

private:
    template <class Row>
    static const Row* last_at(const std::vector<Row>& rows, std::uint32_t offset) noexcept {
        const auto after = std::ranges::upper_bound(rows, offset, {}, &Row::offset);
        return after == rows.begin() ? nullptr : &after[-1];
    }

    [[nodiscard]] std::uintptr_t start() const noexcept { return reinterpret_cast<std::uintptr_t>(mapping_.data()); }

    memory::Mapping mapping_;
    std::vector<const void*> functions_;
    std::vector<layout::Entry> entries_;
    std::vector<service::Image::Symbol> symbols_;
    std::vector<service::Image::FrameSize> frames_;
    std::vector<service::Image::Inlined> inlined_;
    std::size_t largest_frame_ = 0;
};

}  // namespace oribi::core
