#include "compiler/baseline/compiler.hpp"

#include "compiler/baseline/function.hpp"
#include "compiler/baseline/glue.hpp"

#include <algorithm>

namespace oribi::baseline {

/// Setting these up takes longer than compiling a usual function, so a thread keeps them.
struct Workspace {
    explicit Workspace(std::size_t room = Xbyak::DEFAULT_MAX_CODE_SIZE) : assembler{room} {}

    Assembler assembler;
    FunctionCompiler functions{assembler};
};

namespace {

/// A function that may have more code than this gets a workspace of its own, with room for all of it from the start:
/// nothing could interrupt the copy of a buffer that grows.
constexpr std::uint64_t most_code_in_kept_workspace = 16 << 20;

/// No byte of wasm becomes more code than the first, and no value that a call or a block passes more than the second.
std::uint64_t most_code_bytes(const wasm::Body& body) { return 192 * body.code.size() + 64 * body.values_passed; }

std::unique_ptr<Workspace>& kept_workspace() {
    thread_local std::unique_ptr<Workspace> kept;
    return kept;
}

std::unique_ptr<Workspace>& workspace() {
    constexpr std::size_t largest_kept = 1 << 20;
    std::unique_ptr<Workspace>& kept = kept_workspace();
    if (!kept || kept->assembler.getSize() > largest_kept) kept = std::make_unique<Workspace>();
    return kept;
}

bool is_defined(const wasm::Module& module, std::uint32_t target) {
    return target >= module.imported_functions && target < module.functions.size();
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
        if (most_code_bytes(body) >= std::uint64_t{1} << 31) return false;
        bytes += body.code.size();
        values += body.values_passed;
    }
    // A function takes its parameters and gives its results too, and so does an import's routine.
    for (std::uint32_t function = 0; function < module.functions.size(); ++function)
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
        // The arguments of a call are operands first, so no call passes more than there are of those.
        largest = std::max(largest, (locals + body.max_operands) * layout::frame_cell_bytes(body.has_vectors) +
                                        body.max_operands * sizeof(Slot));
    }
    return largest + fixed;
}

Compilation::Compilation(const Links& links, std::uint32_t target) : links_{links}, target_{target} {
    const bool has_body = is_defined(links.module, target);
    const std::uint64_t room = has_body ? most_code_bytes(links.module.body_of(target)) : 0;
    workspace_ = room > most_code_in_kept_workspace ? std::make_unique<Workspace>(room) : std::move(workspace());
    if (has_body) workspace_->functions.begin(links, target);
}

Compilation::~Compilation() {
    // An unfinished one goes with its module, which may outlive the thread's own variables.
    if (is_finished_ && workspace_->assembler.room() <= most_code_in_kept_workspace)
        kept_workspace() = std::move(workspace_);
}

std::optional<Routine> Compilation::advance() {
    const wasm::Module& module = links_.module;
    std::optional<Routine> routine;
    if (is_defined(module, target_))
        routine = workspace_->functions.advance();
    else if (target_ < module.imported_functions)
        routine = glue::import(workspace_->assembler, module, target_);
    else
        routine = glue::foreign_call(workspace_->assembler, module, target_ - module.functions.size());
    is_finished_ = routine.has_value();
    return routine;
}

Routine Compilation::finish() {
    for (;;)
        if (const std::optional<Routine> routine = advance()) return *routine;
}

Routine compile_entry(const Links& links, std::uint32_t type) {
    return glue::entry(workspace()->assembler, links.module, type);
}

Routine compile_resolver(const Links& links) { return glue::resolver(workspace()->assembler, links); }

Routine compile_stub(const Target& target) {
    Assembler& out = workspace()->assembler;
    out.resetSize();
    out.point(rax, &target);
    out.jmp(ptr[rax]);
    return {std::as_bytes(std::span{out.getCode(), out.getSize()})};
}

}  // namespace oribi::baseline
