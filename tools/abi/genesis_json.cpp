#include "tools/abi/genesis_json.hpp"

#include "support/input_file.hpp"
#include "tools/chain/development_key.hpp"

namespace oribi::abi {
namespace {

/// Puts the values of `given` in place of those of `defaults`. As with a node, other keys are ignored.
void overlay(Json& defaults, const Json& given, const std::string& what) {
    if (given.kind != Json::Kind::object) throw std::invalid_argument{what + " is no JSON object"};
    for (std::size_t i = 0; i < defaults.keys.size(); ++i) {
        const Json* const value = given.find(defaults.keys[i]);
        if (value == nullptr) continue;
        if (defaults.items[i].kind == Json::Kind::object)
            overlay(defaults.items[i], *value, defaults.keys[i]);
        else
            defaults.items[i] = *value;
    }
}

}  // namespace

Abi parameter_types() {
    Abi::Struct wasm_limits;
    for (const char* name :
         {"mutable_global_bytes", "table_elements", "section_elements", "linear_memory_init", "func_local_bytes",
          "nested_structures", "symbol_bytes", "module_bytes", "code_bytes", "pages", "call_depth"})
        wasm_limits.fields.push_back({std::string{"max_"} + name, "uint32"});
    const Abi::Struct config{"",
                             {{"max_block_net_usage", "uint64"},
                              {"target_block_net_usage_pct", "uint32"},
                              {"max_transaction_net_usage", "uint32"},
                              {"base_per_transaction_net_usage", "uint32"},
                              {"net_usage_leeway", "uint32"},
                              {"context_free_discount_net_usage_num", "uint32"},
                              {"context_free_discount_net_usage_den", "uint32"},
                              {"max_block_cpu_usage", "uint32"},
                              {"target_block_cpu_usage_pct", "uint32"},
                              {"max_transaction_cpu_usage", "uint32"},
                              {"min_transaction_cpu_usage", "uint32"},
                              {"max_transaction_lifetime", "uint32"},
                              {"deferred_trx_expiration_window", "uint32"},
                              {"max_transaction_delay", "uint32"},
                              {"max_inline_action_size", "uint32"},
                              {"max_inline_action_depth", "uint16"},
                              {"max_authority_depth", "uint16"}}};
    const Abi::Struct genesis{
        "", {{"initial_timestamp", "time_point"}, {"initial_key", "public_key"}, {"initial_configuration", "config"}}};
    return {.structs = {{"config", config}, {"wasm_limits", wasm_limits}, {"genesis", genesis}}};
}

chain::Genesis default_genesis() {
    using namespace std::chrono;
    const microseconds time = (sys_days{2018y / June / 1} + 12h).time_since_epoch();
    return {.time = time.count(), .key = chain::development_key()};
}

chain::Genesis read_genesis(const std::filesystem::path& file) try {
    constexpr std::uint64_t most_bytes = 1 << 20;
    const Abi types = parameter_types();
    Json json = types.decode("genesis", antelope::to_bytes(default_genesis()));
    const Json given = parse_relaxed_json(read_text(file, most_bytes), Relaxation::commas);
    overlay(json, given, "it");
    if (std::ranges::none_of(json.keys, [&](const std::string& key) { return given.find(key) != nullptr; }))
        throw std::invalid_argument{"it has no initial_timestamp, initial_key or initial_configuration"};
    const auto genesis = antelope::from_bytes<chain::Genesis>(types.encode("genesis", json, "genesis"));
    if (genesis.time < chain::first_slot_time || genesis.time > chain::time_of(~chain::BlockSlot{0}))
        throw std::invalid_argument{"initial_timestamp is not from 2000 to 2067"};
    return genesis;
} catch (const std::invalid_argument& error) {
    throw InputError{file.string() + ": " + error.what()};
}

}  // namespace oribi::abi
