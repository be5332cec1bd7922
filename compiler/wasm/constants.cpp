#include "compiler/wasm/constants.hpp"

#include "compiler/wasm/instruction.hpp"

namespace oribi::wasm {
namespace {

struct Operand {
    Initializer value;
    Type type;
};

/// Nothing unless the instruction is constant and takes no operand.
std::optional<Operand> operand_of(Module& module, const Dialect& dialect, const Reader& in, const Instruction& step) {
    switch (step.info->op) {
    case Op::constant: return Operand{{Initializer::Kind::bits, step.bits}, type_of(step.info->result)};
    case Op::ref_null: return Operand{{}, step.type};
    case Op::ref_func:
        return Operand{reference_to(module, step.index), dialect.reference_to(module.functions[step.index].type)};
    case Op::global_get:
        if (!dialect.has(Feature::extended_constants) && step.index >= module.imported_globals)
            in.invalid("a constant expression can read only an imported, immutable global");
        if (module.globals[step.index].is_mutable) in.invalid("a constant expression cannot read a mutable global");
        return Operand{{Initializer::Kind::global, {step.index}}, module.globals[step.index].type};
    default: return std::nullopt;
    }
}

bool is_constant_arithmetic(const OpInfo& row) {
    return (row.op == Op::add || row.op == Op::sub || row.op == Op::mul) &&
           (row.result == Shape::i32 || row.result == Shape::i64);
}

}  // namespace

Initializer reference_to(Module& module, std::uint32_t function) {
    module.functions[function].escapes = module.functions[function].referable = true;
    return {Initializer::Kind::function, {function}};
}

Initializer read_constant(Module& module, const Dialect& dialect, Reader& in, Type expected) {
    constexpr std::string_view mismatch = "type mismatch in a constant expression";
    InstructionReader code{module, dialect, in};
    std::optional<Operand> result = operand_of(module, dialect, in, code.next());
    if (!result) in.invalid("a constant expression is required");

    if (const Instruction* step = &code.next(); step->info->op != Op::end) {
        dialect.require(in, Feature::extended_constants);
        const std::size_t first = module.terms.size();
        std::vector<Type> stack{result->type};
        for (module.terms.push_back({Op::constant, result->value}); step->info->op != Op::end; step = &code.next()) {
            Dialect::limit(in, "instructions in constant expressions", module.terms.size() + 1, dialect.operands);
            if (const std::optional<Operand> operand = operand_of(module, dialect, in, *step)) {
                module.terms.push_back({Op::constant, operand->value});
                stack.push_back(operand->type);
                continue;
            }
            if (!is_constant_arithmetic(*step->info)) in.invalid("a constant expression is required");
            const Type type = type_of(step->info->result);
            if (stack.size() < 2 || stack.end()[-1] != type || stack.end()[-2] != type) in.invalid(mismatch);
            module.terms.push_back({step->info->op});
            stack.pop_back();
        }
        if (stack.size() != 1) in.invalid(mismatch);
        result = {{Initializer::Kind::expression, {first, module.terms.size()}}, stack[0]};
    }
    if (!result->type.matches(expected)) in.invalid(mismatch);
    in = code.reader();
    return result->value;
}

}  // namespace oribi::wasm
