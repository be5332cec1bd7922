#include "compiler/wasm/constants.hpp"

#include "compiler/wasm/objects.hpp"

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

bool is_constant_on_objects(Op op) {
    return (op >= Op::struct_new && op <= Op::array_new_default) || op == Op::ref_i31 || op == Op::any_convert_extern ||
           op == Op::extern_convert_any;
}

constexpr std::string_view constant_mismatch = "type mismatch in a constant expression";

/// Applies an instruction that computes to the types of an expression's operands.
void compute(const Module& module, const Reader& in, const Instruction& step, std::vector<Type>& stack) {
    std::vector<Type> params;
    Type result = type_of(step.info->result);
    if (is_constant_arithmetic(*step.info))
        params = {result, result};
    else if (is_constant_on_objects(step.info->op))
        result = type_on_objects(module, in, step, stack.empty() ? Type{} : stack.back(), params).value();
    else
        in.invalid("a constant expression is required");
    for (auto param = params.rbegin(); param != params.rend(); ++param, stack.pop_back())
        if (stack.empty() || !module.matches(stack.back(), *param)) in.invalid(constant_mismatch);
    stack.push_back(result);
}

}  // namespace

Initializer reference_to(Module& module, std::uint32_t function) {
    module.functions[function].escapes = module.functions[function].referable = true;
    return {Initializer::Kind::function, {function}};
}

Initializer read_constant(Module& module, const Dialect& dialect, Reader& in, Type expected) {
    InstructionReader code{module, dialect, in};
    const Instruction* step = &code.next();
    std::optional<Operand> result = operand_of(module, dialect, in, *step);
    if (result)
        step = &code.next();
    else if (!is_constant_on_objects(step->info->op))
        in.invalid("a constant expression is required");

    if (step->info->op != Op::end) {
        dialect.require(in, Feature::extended_constants);
        const std::size_t first = module.terms.size();
        std::vector<Type> stack;
        const auto push = [&](const Operand& operand) {
            module.terms.push_back({.op = Op::constant, .result = operand.type.kind(), .operand = operand.value});
            stack.push_back(operand.type);
        };
        if (result) push(*result);
        for (; step->info->op != Op::end; step = &code.next()) {
            Dialect::limit(in, "instructions in constant expressions", module.terms.size() + 1, dialect.operands);
            if (const std::optional<Operand> operand = operand_of(module, dialect, in, *step)) {
                push(*operand);
            } else {
                compute(module, in, *step, stack);
                module.terms.push_back({step->info->op, stack.back().kind(), step->index, step->second});
            }
        }
        if (stack.size() != 1) in.invalid(constant_mismatch);
        result = {{Initializer::Kind::expression, {first, module.terms.size()}}, stack[0]};
    }
    if (!module.matches(result->type, expected)) in.invalid(constant_mismatch);
    in = code.reader();
    return result->value;
}

}  // namespace oribi::wasm
