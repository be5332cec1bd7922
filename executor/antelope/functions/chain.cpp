#include "executor/antelope/binding.hpp"
#include "executor/antelope/serial.hpp"

namespace oribi::antelope {
namespace {

Time current_time(Host& host) { return host.chain.block_time(); }
std::uint32_t get_block_num(Host& host) { return host.chain.block_number(); }

bool is_feature_activated(Host& host, Pointer<const Digest> digest) {
    const FeatureInfo* info = find_feature(digest.load());
    return info != nullptr && host.chain.features().has(info->feature);
}

bool is_account(Host& host, Name account) { return host.chain.has_account(account); }

Time get_account_creation_time(Host& host, Name account) {
    return host.account(account, ErrorCode::action_validate_exception).created;
}

std::uint32_t get_code_hash(Host& host, Name name, std::uint32_t /*version*/, Buffer out) {
    const AccountInfo account = host.chain.account(name).value_or(AccountInfo{});
    constexpr std::uint16_t vm_type_and_version = 0;
    return copy_if_it_fits(to_bytes(VarUint{0}, account.code_sequence, account.code_hash, vm_type_and_version), out);
}

Time get_permission_last_used(Host& host, Name actor, Name permission) {
    const PermissionLevel level{actor, permission};
    const std::optional<Time> time = host.chain.permission_last_used(level);
    require(time.has_value(), ErrorCode::permission_query_exception, "the permission ", level, " does not exist");
    return *time;
}

constexpr Access in_context = Access::context_aware;

constexpr HostRow chain_rows[] = {
    row<current_time, in_context>("current_time"),
    row<get_block_num>("get_block_num", Feature::get_block_num),
    row<is_feature_activated, in_context>("is_feature_activated", Feature::preactivate_feature),
    row<is_account, in_context>("is_account"),
    row<get_account_creation_time, in_context>("get_account_creation_time"),
    row<get_code_hash, in_context>("get_code_hash", Feature::get_code_hash),
    row<get_permission_last_used, in_context>("get_permission_last_used"),
};

}  // namespace

std::span<const HostRow> chain_functions() { return chain_rows; }

}  // namespace oribi::antelope
