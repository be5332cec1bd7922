#include "executor/core/store/action_instance.hpp"

#include <oribi/resource_error.hpp>

#include <algorithm>

namespace oribi::core {

void ActionInstance::adopt(const std::shared_ptr<LoadedModule>& module) {
    const wasm::Module& wasm = module->wasm();
    const std::size_t needed = layout::card_table_bytes + layout::cell_offset(wasm.globals.size());
    if (needed > block_.size()) {
        block_ = {memory::whole_host_pages(needed), memory::Mapping::Access::read_write, "an instance"};
        memory_.use_cards(reinterpret_cast<std::uint8_t*>(block_.data()));
        instance_.attach(block_.data() + layout::card_table_bytes);
    }
    instance_.module = module;
    instance_.shared->imports = module->imports().data();
    instance_.memories.clear();
    if (!wasm.memories.empty()) instance_.memories.push_back({&memory_, wasm.memories[0].maximum});
    instance_.share_memory();
    instance_.prepare_fuel_counters();
}

Instance& ActionInstance::fresh_instance(const std::shared_ptr<LoadedModule>& module, const Code* code) {
    if (instance_.module != module) adopt(module);
    instance_.code = code;
    const InitialState& initial = module->initial_state();
    memory_.begin(initial.data, initial.pages);
    for (const auto& [index, bits] : initial.mutable_globals) instance_.shared->globals()[index].low = bits;
    return instance_;
}

ActionInstance& ActionInstancePool::choose(const LoadedModule& module, std::size_t capacity) {
    auto chosen = std::ranges::find_if(by_use_, [&](const auto& instance) { return instance->holds(module); });
    if (chosen == by_use_.end()) {
        try {
            if (by_use_.empty() || (by_use_.size() < capacity && memory::Mirrors::plentiful()))
                by_use_.push_back(std::make_unique<ActionInstance>());
        } catch (const ResourceError&) {
            if (by_use_.empty()) throw;
        }
        chosen = by_use_.end() - 1;
    }
    for (; chosen != by_use_.begin(); --chosen) chosen->swap(chosen[-1]);
    return **chosen;
}

}  // namespace oribi::core
