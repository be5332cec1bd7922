#pragma once

#include "compiler/codegen/call_graph.hpp"
#include "compiler/codegen/float_assembly.hpp"
#include "compiler/codegen/frequencies.hpp"
#include "compiler/codegen/likely_callees.hpp"
#include "compiler/wasm/instruction.hpp"

#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/Module.h>

#include <deque>
#include <functional>
#include <set>

namespace oribi::codegen {

class Emitter;

/// What is the same for every part of a module.
struct Source {
    const wasm::Module& module;
    const Frequencies& frequencies;
    const LikelyCallees& likely_callees;
    const service::CodeOptions& options;
};

/// What one unit is to hold.
struct Part {
    service::FunctionRange range;
    const CallGraph& calls;
    const service::Excerpt* excerpt = nullptr;  ///< Set if the range is only the function of this.
};

/// Whether a function is so small that a unit which calls it may lower it too, in order to inline it.
[[nodiscard]] bool may_be_copied(const wasm::Module& module, std::uint32_t function);

/// The functions in which every access is to be volatile, since one was not covered at an earlier attempt.
struct AllVolatile {
    std::set<std::string, std::less<>> names;
    bool everywhere = false;
};

/// Kinds of memory that never overlap, except that the first holds all the others but the last.
// clang-format off
enum class Region : std::uint8_t {
    all_but_fuel, linear, probe, global, runtime, root_slots, root_top, heap_room, heap_cards,
    object_head,  ///< A header or a length.
    elements,
    first_field, last_field = first_field + 15,
    fuel, count,
};
// clang-format on

/// Two fields of live structs overlap only if they are one field, which has one offset in every subtype.
[[nodiscard]] constexpr Region region_of_field(std::uint32_t offset) {
    constexpr auto first = static_cast<std::uint32_t>(Region::first_field);
    return static_cast<Region>(first + offset / 4 % (static_cast<std::uint32_t>(Region::last_field) - first + 1));
}

/// The LLVM module for a range of functions. Everything else that they need is emitted on demand.
class Unit : public Source, public Part {
public:
    Unit(const Source& source, const Part& part, const AllVolatile& all_volatile, llvm::Module& ir);

    /// Fills the LLVM module.
    void lower();

    /// The functions in the range that nothing outside it can call. Once inlined everywhere, they can go.
    [[nodiscard]] std::vector<llvm::Function*> private_functions() const;

    [[nodiscard]] const wasm::Traits& traits() const noexcept { return module.traits(); }

    [[nodiscard]] llvm::Type* type(ValueType type) const;
    [[nodiscard]] llvm::Type* type(wasm::Shape shape) const;
    /// Guest functions take the instance, the frames left, and then their parameters. See emitter_calls.cpp.
    [[nodiscard]] llvm::FunctionType* type(const FunctionType& type) const;

    [[nodiscard]] llvm::Function* function(std::uint32_t index);
    /// A function of the guest convention that is private to the unit. `emit` fills it, later, if it is new.
    llvm::Function* helper(const llvm::Twine& name, const FunctionType& signature, std::function<void(Emitter&)> emit);

    /// Stands for a function in the locations from which backtraces are made.
    [[nodiscard]] llvm::DISubprogram* subprogram(llvm::StringRef name);

    [[nodiscard]] llvm::Constant* memory() const noexcept { return memory_; }
    [[nodiscard]] llvm::MDNode* tag(Region region);

    llvm::Module& ir;
    const FloatAssembly floats{options.cpu_features};

private:
    struct Pending {
        llvm::Function* function;
        std::vector<ValueType> params;
        std::function<void(Emitter&)> emit;
    };

    [[nodiscard]] bool in_range(std::uint32_t function) const noexcept;
    [[nodiscard]] bool has_entries() const noexcept { return range.first == 0 && excerpt == nullptr; }
    [[nodiscard]] bool is_copied(std::uint32_t function) const;
    llvm::Function* declare(const llvm::Twine& name, const FunctionType& signature);
    void define(llvm::Function* function, std::vector<ValueType> params, std::function<void(Emitter&)> emit);
    void define_entries();

    const AllVolatile& all_volatile_;
    llvm::DIBuilder debug_;
    llvm::DIFile* debug_file_;
    llvm::Constant* memory_;
    llvm::MDNode* most_regions_;
    std::array<llvm::MDNode*, static_cast<std::size_t>(Region::count)> tags_{};
    llvm::DenseMap<std::uint32_t, llvm::Function*> functions_;
    llvm::StringMap<llvm::DISubprogram*> subprograms_;
    std::deque<Pending> pending_;
};

}  // namespace oribi::codegen
