#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace oribi::service {

/// Native code with its constants. It runs wherever it is mapped, with no relocation, once `calls` is empty.
/// A worker makes one for a range of functions, and `link` joins those. Offsets are into `code`.
struct Image {
    /// The start of `code` must be this aligned.
    static constexpr std::size_t alignment = 64;

    static constexpr std::uint32_t no_function = ~std::uint32_t{0};

    enum class SymbolKind : std::uint32_t {
        function,  ///< `index` is a function's, imports first.
        entry,     ///< Lets the host call functions of the type `index`.
        helper,    ///< Anything else that is executable. `index` is the import that it calls, or `no_function`.
    };

    struct Symbol {
        SymbolKind kind;
        std::uint32_t index;
        std::uint32_t offset;
        std::uint32_t size;
    };

    /// The 32 bits at `offset` must become the function's offset + `addend` - `offset`.
    struct Call {
        std::uint32_t offset;
        std::uint32_t function;
        std::int32_t addend;
    };

    /// From `offset` until the next row, the return address is at the stack pointer + `size` - 8.
    struct FrameSize {
        std::uint32_t offset;
        std::uint32_t size;
    };

    /// The code from `offset` for `size` bytes is the inlined body of `function`, or of a helper if that is
    /// `no_function`.
    struct Inlined {
        std::uint32_t offset;
        std::uint32_t size;
        std::uint32_t function;
        std::uint32_t depth;      ///< 0 if inlined straight into the symbol.
        std::uint32_t call_site;  ///< Where it is called, or 0.
    };

    /// The code from `offset` until the next row is that of the instruction at a site, or of none if that is 0.
    struct Site {
        std::uint32_t offset;
        std::uint32_t site;
    };

    /// The function at `offset` saves registers as these `layout::SavedRegisters` say.
    struct Saves {
        std::uint32_t offset;
        std::uint32_t registers;
    };

    /// What a call in the `size` bytes from `offset` throws is tried at the landing.
    struct Handler {
        std::uint32_t offset;
        std::uint32_t size;
        std::int32_t landing;  ///< From `offset`.
    };

    std::vector<std::byte> code;
    // Each ascends by offset.
    std::vector<Symbol> symbols;
    std::vector<Call> calls;
    std::vector<FrameSize> frames;
    std::vector<Inlined> inlined;
    std::vector<Site> sites;  ///< Empty unless the module has source lines.
    // Empty unless the module has handlers.
    std::vector<Saves> saves;
    std::vector<Handler> handlers;
    /// How many functions have every access volatile, because the optimiser left one that could not be shown safe.
    std::uint32_t slow_functions = 0;
};

}  // namespace oribi::service
