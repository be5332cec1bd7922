#include "executor/antelope/binding.hpp"
#include "executor/antelope/serial.hpp"

#include <bitset>

namespace oribi::antelope {
namespace {

bool is_feature_active(Name /*feature*/) { return false; }

void activate_feature(Name /*feature*/) {
    fail(ErrorCode::unsupported_feature, "features are activated through preactivate_feature");
}

void preactivate_feature(Host& host, Pointer<const Digest> digest) {
    const FeatureInfo* info = find_feature(digest.load());
    if (info == nullptr)
        fail(ErrorCode::protocol_feature_exception, "unknown protocol feature ", to_hex(digest.bytes()));
    host.chain.preactivate(info->feature);
}

bool is_privileged(Host& host, Name account) { return host.account(account).privileged; }

void set_privileged(Host& host, Name account, bool privileged) {
    (void)host.account(account);
    host.chain.set_privileged(account, privileged);
}

using Limit = Pointer<std::int64_t>;

void get_resource_limits(Host& host, Name account, Limit ram, Limit net, Limit cpu) {
    const ResourceLimits limits = host.account(account).limits;
    for (const bool aligned : {true, false}) {
        if (ram.aligned() == aligned) ram.store(limits.ram_bytes);
        if (net.aligned() == aligned) net.store(limits.net_weight);
        if (cpu.aligned() == aligned) cpu.store(limits.cpu_weight);
    }
}

void set_resource_limits(Host& host, Name account, std::int64_t ram, std::int64_t net, std::int64_t cpu) {
    require(std::min({ram, net, cpu}) >= -1, ErrorCode::wasm_execution_error, "a resource limit is below -1");
    (void)host.account(account);
    host.chain.set_resource_limits(account, {.net_weight = net, .cpu_weight = cpu, .ram_bytes = ram});
}

void check_setting(bool condition, const char* rule) {
    require(condition, ErrorCode::action_validate_exception, "the new parameters break a rule: ", rule);
}

void check_setting(const Config& c) {
    const auto is_target = [](std::uint32_t hundredths) { return hundredths >= 10 && hundredths <= 10'000; };
    check_setting(is_target(c.target_block_net_usage_pct) && is_target(c.target_block_cpu_usage_pct),
                  "a block's target is from 0.1% to 100%");
    check_setting(
        c.max_transaction_net_usage < c.max_block_net_usage && c.max_transaction_cpu_usage < c.max_block_cpu_usage,
        "a transaction's limits are below a block's");
    check_setting(std::uint64_t{c.base_per_transaction_net_usage} + 10 * 1024 <= c.max_transaction_net_usage,
                  "a transaction may use 10 KiB of NET beyond the base");
    check_setting(c.context_free_discount_net_usage_den > 0 &&
                      c.context_free_discount_net_usage_num <= c.context_free_discount_net_usage_den,
                  "the context-free discount is a fraction up to 1");
    check_setting(c.min_transaction_cpu_usage <= c.max_transaction_cpu_usage, "the least CPU is not above the most");
    check_setting(c.max_transaction_cpu_usage < c.max_block_cpu_usage - c.min_transaction_cpu_usage,
                  "a block has CPU for onblock and the longest transaction");
    check_setting(c.max_authority_depth >= 1, "the authority depth is at least 1");
}

void check_setting(const Limits& l) {
    check_setting(l.max_section_elements >= 4 && l.max_func_local_bytes >= 8 && l.max_nested_structures >= 1 &&
                      l.max_symbol_bytes >= 32 && l.max_module_bytes >= 256 && l.max_code_bytes >= 32 &&
                      l.max_pages >= 1 && l.max_call_depth >= 2,
                  "the WebAssembly limits leave room for a contract that can raise them again");
}

std::uint32_t get_blockchain_parameters_packed(Host& host, Buffer out) {
    const std::uint32_t size = copy_if_it_fits(to_bytes(host.chain.parameters().config), out);
    return out.empty() || size <= out.size() ? size : 0;
}

void set_blockchain_parameters_packed(Host& host, Bytes packed) {
    Parameters parameters = host.chain.parameters();
    parameters.config = from_bytes<Config>(packed);
    check_setting(parameters.config);
    host.chain.set_parameters(parameters);
}

constexpr std::uint32_t wasm_parameters_version = 0;

std::uint32_t get_wasm_parameters_packed(Host& host, Buffer out, std::uint32_t /*max_version*/) {
    return copy_if_it_fits(to_bytes(wasm_parameters_version, host.chain.parameters().wasm), out);
}

void set_wasm_parameters_packed(Host& host, Bytes packed) {
    Reader in{packed};
    const auto version = unpacked<std::uint32_t>(in);
    require(version == wasm_parameters_version, ErrorCode::wasm_config_unknown_version,
            "unknown version of the WebAssembly parameters: ", version);
    Parameters parameters = host.chain.parameters();
    unpack(in, parameters.wasm);
    check_setting(parameters.wasm);
    host.chain.set_parameters(parameters);
}

/// Finds parameters by id: the fields of `Config`, and then the limit on return values. Each may be named once.
class ParameterIds {
public:
    explicit ParameterIds(Host& host) : parameters{host.chain.parameters()}, features_{host.chain.features()} {}

    void visit(std::uint32_t id, const auto& visitor) {
        require(id < seen_.size() && !seen_[id], ErrorCode::config_parse_error, "the parameter ", id,
                " is unknown or repeated");
        seen_[id] = true;
        boost::pfr::for_each_field(parameters.config, [&](auto& field, std::size_t index) {
            if (index == id) visitor(field);
        });
        if (id != seen_.size() - 1) return;
        require(features_.has(Feature::action_return_value), ErrorCode::unsupported_feature, "the parameter ", id,
                " needs ACTION_RETURN_VALUE");
        visitor(parameters.max_action_return_value_size);
    }

    Parameters parameters;

private:
    FeatureSet features_;
    std::bitset<boost::pfr::tuple_size_v<Config> + 1> seen_;
};

std::uint32_t get_parameters_packed(Host& host, Bytes packed_ids, Buffer out) {
    require_disjoint({packed_ids, out});
    const auto ids = from_bytes<std::vector<VarUint>>(packed_ids);
    ParameterIds table{host};
    Writer result;
    pack_count(result, ids.size());
    for (const VarUint id : ids) table.visit(id.value, [&](const auto& field) { pack(result, id, field); });
    require(out.empty() || result.bytes.size() <= out.size(), ErrorCode::config_parse_error, "the parameters need ",
            result.bytes.size(), " bytes");
    return copy_if_it_fits(result.bytes, out);
}

void set_parameters_packed(Host& host, Bytes packed) {
    Reader in{packed};
    ParameterIds table{host};
    for (auto left = unpacked<VarUint>(in).value; left != 0; --left)
        table.visit(unpacked<VarUint>(in).value, [&](auto& field) { unpack(in, field); });
    check_setting(table.parameters.config);
    check_setting(table.parameters.max_action_return_value_size <= max_string_size,
                  "a return value has at most 20 MiB");
    host.chain.set_parameters(table.parameters);
}

template <auto function>
constexpr HostRow privileged(std::string_view name, std::optional<Feature> gate = {}) {
    return row<function, Access::privileged>(name, gate);
}

constexpr HostRow privileged_rows[] = {
    privileged<is_feature_active>("is_feature_active"),
    privileged<activate_feature>("activate_feature"),
    privileged<preactivate_feature>("preactivate_feature", Feature::preactivate_feature),
    privileged<is_privileged>("is_privileged"),
    privileged<set_privileged>("set_privileged"),
    privileged<get_resource_limits>("get_resource_limits"),
    privileged<set_resource_limits>("set_resource_limits"),
    privileged<get_blockchain_parameters_packed>("get_blockchain_parameters_packed"),
    privileged<set_blockchain_parameters_packed>("set_blockchain_parameters_packed"),
    privileged<get_wasm_parameters_packed>("get_wasm_parameters_packed", Feature::configurable_wasm_limits2),
    privileged<set_wasm_parameters_packed>("set_wasm_parameters_packed", Feature::configurable_wasm_limits2),
    privileged<get_parameters_packed>("get_parameters_packed", Feature::blockchain_parameters),
    privileged<set_parameters_packed>("set_parameters_packed", Feature::blockchain_parameters),
};

}  // namespace

std::span<const HostRow> privileged_functions() { return privileged_rows; }

}  // namespace oribi::antelope
