#include "compiler/codegen/likely_callees.hpp"

#include "compiler/wasm/objects.hpp"

namespace oribi::codegen {
namespace {

constexpr std::size_t most_callees = 6;

}  // namespace

LikelyCallees::LikelyCallees(const wasm::Module& module) {
    if (!module.has_heap_types) return;
    for (std::uint32_t function = 0; function < module.functions.size(); ++function)
        if (module.functions[function].referable) add(module, {module.functions[function].type, 0}, function);
    read_tables_of_methods(module);
}

const LikelyCallees::Functions* LikelyCallees::few(Key key) const {
    const auto found = functions_.find(key);
    return found != functions_.end() && found->second.size() <= most_callees ? &found->second : nullptr;
}

void LikelyCallees::add(const wasm::Module& module, Key key, std::uint32_t function) {
    for (auto& [type, field] = key;; type = module.definitions[type].supertype) {
        const wasm::Definition& definition = module.definitions[type];
        if (definition.form == wasm::Form::struct_ && field >= definition.fields.size()) return;
        // A supertype has all that its subtype has, so it needs no more once that has the function or too many.
        Functions& known = functions_[key];
        if (known.size() > most_callees || !known.insert(function).second || definition.depth == 0) return;
    }
}

void LikelyCallees::read_tables_of_methods(const wasm::Module& module) {
    // The expressions follow each other in `terms`, and each leaves its value under the next one's.
    std::vector<std::optional<std::uint32_t>> stack;
    for (const wasm::Term& term : module.terms) {
        const std::size_t operands = term.op == wasm::Op::constant ? 0
                                     : wasm::is_on_objects(term.op)
                                         ? effect_on_objects(module, term.op, term.index, term.second).operands
                                         : 2;
        for (std::uint32_t field = 0; term.op == wasm::Op::struct_new && field < operands; ++field)
            if (const auto function = stack[stack.size() - operands + field])
                add(module, {term.index, field}, *function);
        stack.resize(stack.size() - operands);
        stack.push_back(term.operand.kind == wasm::Initializer::Kind::function ? std::optional{term.operand.u32()}
                                                                               : std::nullopt);
    }
}

}  // namespace oribi::codegen
