#include "compiler/baseline/compiler.hpp"

#include "compiler/baseline/function.hpp"
#include "compiler/baseline/glue.hpp"

#include <algorithm>
#include <memory>

namespace oribi::baseline {
namespace {

/// No byte of wasm becomes more code than this, and no value that a call or a block passes more than the second.
constexpr std::uint64_t most_bytes_per_byte = 192;
constexpr std::uint64_t most_bytes_per_value = 64;

/// Setting these up takes longer than compiling a usual function, so a thread keeps them.
struct Workspace {
    Assembler assembler;
    FunctionCompiler functions{assembler};
};

Workspace& workspace() {
    constexpr std::size_t largest_kept = 1 << 20;
    thread_local std::unique_ptr<Workspace> kept;
    if (!kept || kept->assembler.getSize() > largest_kept) kept = std::make_unique<Workspace>();
    return *kept;
}

}  // namespace

std::uint32_t Frame::landing_of(const std::byte* start, std::uint32_t offset) const noexcept {
    const std::span rows{reinterpret_cast<const Landing*>(start + landings_offset), landings};
    const auto found = std::ranges::lower_bound(rows, offset + 1, {}, &Landing::after_call);
    return found != rows.end() && found->after_call == offset + 1 ? found->offset : 0;
}

bool accepts(const wasm::Module& module) {
    std::uint64_t bytes = 0, values = 0;
    for (const wasm::Body& body : module.bodies) {
        // Jumps within a function have 32 bits.
        if (body.code.size() * most_bytes_per_byte + body.values_passed * most_bytes_per_value >= std::uint64_t{1}
                                                                                                      << 31)
            return false;
        bytes += body.code.size();
        values += body.values_passed;
    }
    // An import's routine passes all its values too.
    for (std::uint32_t function = 0; function < module.imported_functions; ++function)
        values += module.type_of(function).params.size() + module.type_of(function).results.size();
    return values <= 8 * bytes + (1 << 18);
}

std::size_t largest_frame(const wasm::Module& module) {
    constexpr std::size_t fixed = 20 * sizeof(Slot);  // The resolver's registers are the most.
    std::size_t largest = 0;
    for (std::uint32_t function = module.imported_functions; function < module.functions.size(); ++function) {
        const wasm::Body& body = module.body_of(function);
        const std::size_t locals =
            std::min(module.type_of(function).params.size() + body.local_count(), body.code.size());
        largest = std::max(largest, (locals + body.max_operands) * (body.has_vectors ? 16 : 8));
    }
    return largest + module.widest_type() * sizeof(Slot) + fixed;
}

Routine compile(const Links& links, std::uint32_t target) {
    const wasm::Module& module = links.module;
    if (target < module.imported_functions) return glue::import(workspace().assembler, module, target);
    if (target < module.functions.size()) return workspace().functions.compile(links, target);
    return glue::foreign_call(workspace().assembler, module, target - module.functions.size());
}

Routine compile_entry(const Links& links, std::uint32_t type) {
    return glue::entry(workspace().assembler, links.module, type);
}

Routine compile_resolver(const Links& links) { return glue::resolver(workspace().assembler, links); }

Routine compile_stub(const Target& target) {
    Assembler& out = workspace().assembler;
    out.resetSize();
    out.point(rax, &target);
    out.jmp(ptr[rax]);
    return {std::as_bytes(std::span{out.getCode(), out.getSize()})};
}

}  // namespace oribi::baseline
