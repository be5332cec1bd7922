#include "executor/core/store/initialization.hpp"

#include "compiler/wasm/objects.hpp"
#include "executor/core/run/objects.hpp"
#include "executor/core/run/run.hpp"
#include "executor/core/run/runtime.hpp"

namespace oribi::core {
namespace {

/// The value of a constant expression, or zero if the run has stopped.
Slot value_of(Run& run, Instance& instance, const wasm::Initializer& initializer) {
    if (initializer.kind != wasm::Initializer::Kind::expression) return instance.evaluate(initializer);
    const auto [first, end] = initializer.bits;
    std::vector<Slot> stack(end - first);
    Slot* top = stack.data();
    Heap::Held held{*instance.heap};
    for (const auto& [op, result, index, second, operand] :
         std::span{instance.wasm().terms}.subspan(first, end - first)) {
        if (run.stopping()) return {};
        if (op == wasm::Op::constant) {
            *top = instance.evaluate(operand);
        } else if (wasm::is_on_objects(op)) {
            top -= effect_on_objects(instance.wasm(), op, index, second).operands;
            held.drop_from(*top);
            execute_on_objects(run, instance, op, index, second, top);
        } else {
            // An i32 is also computed in 64 bits, since the low 32 bits of a sum or a product do not depend on the high
            // ones.
            top -= 2;
            const std::uint64_t a = top[0].low, b = top[1].low;
            top->low = op == wasm::Op::add ? a + b : op == wasm::Op::sub ? a - b : a * b;
        }
        if (wasm::is_traced(result)) held.add(*top);
        ++top;
    }
    return run.stopping() ? Slot{} : stack[0];
}

}  // namespace

void initialise_state(Run& run, Instance& instance) {
    const wasm::Module& module = instance.wasm();
    for (std::uint32_t i = module.imported_globals; i < module.globals.size(); ++i)
        instance.global(i) = value_of(run, instance, module.globals[i].initial);
    for (std::uint32_t i = module.imported_tables; i < module.tables.size(); ++i)
        instance.table(i).resize(module.tables[i].size.initial, value_of(run, instance, module.tables[i].initial).low);
    for (std::size_t i = 0; i < module.elements.size(); ++i)
        if (module.elements[i].type.is_traced())
            for (const wasm::Initializer& element : module.elements[i].elements)
                instance.traced_elements[i].push_back(value_of(run, instance, element).low);

    // The specification defines an active segment as an `init` of all of it, and then a drop.
    const auto apply = [&](const auto& segment, wasm::Op init, wasm::Op drop, std::uint32_t index, std::uint32_t target,
                           std::size_t count) {
        if (segment.mode == wasm::SegmentMode::passive || run.stopping()) return;
        std::array<Slot, 3> operands{value_of(run, instance, segment.offset), Slot{}, Slot{count, 0}};
        if (segment.mode == wasm::SegmentMode::active && !run.stopping())
            execute(run, instance, init, index, target, operands.data());
        execute(run, instance, drop, index, 0, nullptr);
    };
    for (std::uint32_t i = 0; const wasm::ElementSegment& segment : module.elements)
        apply(segment, wasm::Op::table_init, wasm::Op::elem_drop, i++, segment.table, segment.elements.size());
    for (std::uint32_t i = 0; const wasm::DataSegment& segment : module.data)
        apply(segment, wasm::Op::memory_init, wasm::Op::data_drop, i++, segment.memory, segment.bytes.size());
}

}  // namespace oribi::core
