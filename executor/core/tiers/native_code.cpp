#include "executor/core/tiers/native_code.hpp"

#include <algorithm>

namespace oribi::core {

using service::Image;

MappedImage::MappedImage(const Image& image)
    : mapping_{memory::whole_host_pages(image.code.size() + 1), memory::Mapping::Access::read_write, "native code"},
      symbols_{image.symbols},
      frames_{image.frames},
      inlined_{image.inlined},
      sites_{image.sites},
      saves_{image.saves},
      handlers_{image.handlers} {
    std::ranges::copy(image.code, mapping_.data());
    mapping_.protect(0, mapping_.size(), memory::Mapping::Access::read_execute);
}

std::size_t MappedImage::largest_frame() const noexcept {
    return frames_.empty() ? 0 : std::ranges::max(frames_, {}, &Image::FrameSize::size).size;
}

std::optional<CodeFrame> MappedImage::frame_at(std::uintptr_t pc) const noexcept {
    if (!holds(pc)) return std::nullopt;
    const auto offset = static_cast<std::uint32_t>(pc - reinterpret_cast<std::uintptr_t>(base()));
    const auto symbols = up_to(symbols_, offset);
    const auto frames = up_to(frames_, offset);
    if (symbols.empty() || frames.empty() || symbols.back().kind == Image::SymbolKind::entry) return CodeFrame{};
    const auto inlined = up_to(inlined_, offset);
    const auto first = std::ranges::lower_bound(inlined, symbols.back().offset, {}, &Image::Inlined::offset);
    CodeFrame frame{frames.back().size, symbols.back().index, {first, inlined.end()}, offset};
    if (const auto sites = up_to(sites_, offset); !sites.empty() && sites.back().offset >= symbols.back().offset)
        frame.site = sites.back().site;
    if (const auto saves = up_to(saves_, offset); !saves.empty() && saves.back().offset == symbols.back().offset)
        frame.saved = {saves.back().registers};
    if (const auto rows = up_to(handlers_, offset); !rows.empty() && offset - rows.back().offset < rows.back().size)
        frame.landing = reinterpret_cast<std::uintptr_t>(base() + rows.back().offset + rows.back().landing);
    return frame;
}

NativeCode::NativeCode(const Image& image, std::size_t functions, std::size_t types)
    : Code{functions, types}, image_{image} {
    for (const Image::Symbol& symbol : image.symbols) {
        const std::byte* const address = image_.base() + symbol.offset;
        if (symbol.kind == Image::SymbolKind::function) functions_.at(symbol.index) = address;
        if (symbol.kind == Image::SymbolKind::entry)
            entries_.at(symbol.index) = reinterpret_cast<layout::Entry>(const_cast<std::byte*>(address));
    }
    largest_frame_ = image_.largest_frame();
}

}  // namespace oribi::core
