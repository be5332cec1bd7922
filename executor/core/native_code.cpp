#include "executor/core/native_code.hpp"

namespace oribi::core {

using service::Image;

NativeCode::NativeCode(const Image& image, std::size_t functions, std::size_t types)
    : mapping_{memory::whole_host_pages(image.code.size() + 1), memory::Mapping::Access::read_write, "native code"},
      functions_(functions),
      entries_(types),
      symbols_{image.symbols},
      frames_{image.frames},
      inlined_{image.inlined} {
    std::ranges::copy(image.code, mapping_.data());
    mapping_.protect(0, mapping_.size(), memory::Mapping::Access::read_execute);
    for (const Image::Symbol& symbol : symbols_) {
        std::byte* const address = mapping_.data() + symbol.offset;
        if (symbol.kind == Image::SymbolKind::function) functions_.at(symbol.index) = address;
        if (symbol.kind == Image::SymbolKind::entry)
            entries_.at(symbol.index) = reinterpret_cast<layout::Entry>(address);
    }
    for (const Image::FrameSize& frame : frames_) largest_frame_ = std::max<std::size_t>(largest_frame_, frame.size);
}

}  // namespace oribi::core
