#include "executor/antelope/binding.hpp"
#include "executor/antelope/serial.hpp"

namespace oribi::antelope {
namespace {

/// The fields that every transaction starts with.
struct Tapos {
    std::uint32_t expiration;
    std::uint16_t block_num;
    std::uint32_t block_prefix;
};

Tapos tapos(Host& host) { return from_bytes<Tapos>(host.chain.packed_transaction()); }

std::uint32_t expiration(Host& host) { return tapos(host).expiration; }
std::uint32_t tapos_block_num(Host& host) { return tapos(host).block_num; }
std::uint32_t tapos_block_prefix(Host& host) { return tapos(host).block_prefix; }
std::uint32_t read_transaction(Host& host, Buffer out) { return copy_some(host.chain.packed_transaction(), out); }
std::uint32_t transaction_size(Host& host) {
    return static_cast<std::uint32_t>(host.chain.packed_transaction().size());
}
Time publication_time(Host& host) { return host.chain.publication_time(); }

std::int32_t get_action(Host& host, std::uint32_t type, std::uint32_t index, Buffer out) {
    require(type <= 1, ErrorCode::action_not_found_exception, "there are no actions of type ", type);
    const Transaction transaction = parse_transaction(host.chain.packed_transaction());
    for (const Action& action : type == 0 ? transaction.context_free_actions : transaction.actions)
        if (index-- == 0) return static_cast<std::int32_t>(copy_if_it_fits(to_bytes(action), out));
    return -1;
}

std::int32_t get_context_free_data(Host& host, std::uint32_t index, Buffer out) {
    const std::optional<Bytes> data = host.chain.context_free_data(index);
    return data ? static_cast<std::int32_t>(copy_some(*data, out)) : -1;
}

bool deferring_is_disabled(Host& host) { return host.chain.features().has(Feature::disable_deferred_trxs_stage_1); }

void send_deferred(Host& host, Pointer<const Uint128> sender_id, Name payer, Bytes packed, bool replace) {
    Transaction transaction = parse_transaction(packed);
    if (deferring_is_disabled(host)) return;
    require(transaction.context_free_actions.empty(), ErrorCode::cfa_inside_generated_tx,
            "a deferred transaction has context-free actions");
    host.chain.send_deferred(sender_id.load(), payer, std::move(transaction), replace);
}

bool cancel_deferred(Host& host, Pointer<const Uint128> sender_id) {
    return !deferring_is_disabled(host) && host.chain.cancel_deferred(sender_id.load());
}

constexpr HostRow transaction_rows[] = {
    row<expiration>("expiration"),
    row<tapos_block_num>("tapos_block_num"),
    row<tapos_block_prefix>("tapos_block_prefix"),
    row<read_transaction>("read_transaction"),
    row<transaction_size>("transaction_size"),
    row<publication_time, Access::context_aware>("publication_time"),
    row<get_action>("get_action"),
    row<get_context_free_data, Access::context_free>("get_context_free_data"),
    row<send_deferred, Access::context_aware>("send_deferred"),
    row<cancel_deferred, Access::context_aware>("cancel_deferred"),
};

}  // namespace

std::span<const HostRow> transaction_functions() { return transaction_rows; }

}  // namespace oribi::antelope
