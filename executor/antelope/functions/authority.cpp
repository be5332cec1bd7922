#include "executor/antelope/binding.hpp"
#include "executor/antelope/key_format.hpp"

namespace oribi::antelope {
namespace {

/// No bytes at all are an empty set too.
template <class T>
std::vector<T> decode_set(Bytes packed) {
    std::vector<T> set = packed.empty() ? std::vector<T>{} : from_bytes<std::vector<T>>(packed);
    std::ranges::sort(set);
    set.erase(std::unique(set.begin(), set.end()), set.end());
    return set;
}

Credentials credentials(Bytes keys, Bytes permissions, Time delay) {
    return {decode_set<PublicKey>(keys), decode_set<PermissionLevel>(permissions), delay};
}

bool check_transaction_authorization(Host& host, Bytes packed, Bytes keys, Bytes permissions) {
    const Transaction transaction = parse_transaction(packed);
    return host.chain.authorizes(credentials(keys, permissions, transaction.delay_sec * one_second),
                                 transaction.actions);
}

bool check_permission_authorization(Host& host, Name actor, Name permission, Bytes keys, Bytes permissions,
                                    Time delay) {
    require(delay >= 0, ErrorCode::action_validate_exception, "the delay is too long");
    return host.chain.satisfies(credentials(keys, permissions, delay), {actor, permission});
}

constexpr HostRow authority_rows[] = {
    row<check_transaction_authorization, Access::context_aware>("check_transaction_authorization"),
    row<check_permission_authorization, Access::context_aware>("check_permission_authorization"),
};

}  // namespace

std::span<const HostRow> authority_functions() { return authority_rows; }

}  // namespace oribi::antelope
