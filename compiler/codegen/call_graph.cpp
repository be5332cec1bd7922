#include "compiler/codegen/call_graph.hpp"

#include "compiler/wasm/instruction.hpp"

#include <algorithm>
#include <utility>

namespace oribi::codegen {
namespace {

/// Sets `flag` on the nodes in `pending`, and on all that `edges` leads to from them.
template <class Edges>
void spread(std::vector<CallGraph::Node>& nodes, bool CallGraph::Node::* flag, std::vector<std::uint32_t> pending,
            Edges edges) {
    while (!pending.empty()) {
        const std::uint32_t function = pending.back();
        pending.pop_back();
        if (std::exchange(nodes[function].*flag, true)) continue;
        const std::vector<std::uint32_t>& next = edges(function);
        pending.insert(pending.end(), next.begin(), next.end());
    }
}

}  // namespace

CallGraph CallGraph::unknown(const wasm::Module& module) {
    CallGraph graph;
    graph.nodes.assign(module.functions.size(), {.reachable = true, .may_resize = true});
    graph.indirect_calls_may_resize = true;
    return graph;
}

CallGraph::CallGraph(const wasm::Module& module) : nodes(module.functions.size()) {
    std::vector<std::vector<std::uint32_t>> callees(nodes.size());
    std::vector<std::uint32_t> escaping, growing, calling_indirectly;
    for (std::uint32_t function = 0; function < nodes.size(); ++function) {
        if (module.functions[function].escapes) escaping.push_back(function);
        if (function < module.imported_functions) continue;
        const auto add_once = [&](std::vector<std::uint32_t>& list) {
            const bool is_new = list.empty() || list.back() != function;
            if (is_new) list.push_back(function);
            return is_new;
        };
        for (wasm::InstructionReader code{module, function}; !code.done();) {
            const wasm::Instruction& instruction = code.next();
            const wasm::Op op = instruction.info->op;
            if (op == wasm::Op::memory_grow) add_once(growing);
            if (wasm::is_call(op) && !wasm::is_direct_call(op)) add_once(calling_indirectly);
            if (wasm::is_direct_call(op) && add_once(nodes[instruction.index].callers))
                callees[function].push_back(instruction.index);
        }
    }

    if (auto elements = module.traits().constant_table ? module.constant_table() : std::nullopt)
        table = std::move(*elements);
    for (std::uint32_t element = 0; element < table.size(); ++element)
        if (const std::optional<std::uint32_t> function = table[element])
            table_by_type.emplace(module.functions[*function].type, TableEntry{element, *function});

    const auto callers = [&](std::uint32_t function) -> const auto& { return nodes[function].callers; };
    spread(nodes, &Node::reachable, escaping, [&](std::uint32_t function) -> const auto& { return callees[function]; });
    spread(nodes, &Node::may_resize, growing, callers);
    indirect_calls_may_resize = std::ranges::any_of(escaping, [&](std::uint32_t f) { return nodes[f].may_resize; });
    if (indirect_calls_may_resize) spread(nodes, &Node::may_resize, calling_indirectly, callers);
}

}  // namespace oribi::codegen
