#include "executor/antelope/binding.hpp"
#include "executor/antelope/serial.hpp"

namespace oribi::antelope {
namespace {

std::uint32_t read_action_data(Host& host, Buffer out) { return copy_some(host.action().data, out); }
std::uint32_t action_data_size(Host& host) { return static_cast<std::uint32_t>(host.action().data.size()); }
Name current_receiver(Host& host) { return host.receiver(); }
Name get_sender(Host& host) { return host.delivery->sender; }

void set_action_return_value(Host& host, Bytes value) {
    const std::uint32_t limit = host.chain.parameters().max_action_return_value_size;
    require(value.size() <= limit || host.delivery->read_only, ErrorCode::action_return_value_exception,
            "a return value of ", value.size(), " bytes is over the limit of ", limit);
    host.chain.set_return_value(value);
}

bool has_auth(Host& host, Name actor) { return host.action().authorized_by(actor); }
void require_auth(Host& host, Name actor) { host.require_auth(actor); }

void require_auth2(Host& host, Name actor, Name permission) {
    const PermissionLevel level{actor, permission};
    require(std::ranges::count(host.action().authorization, level) != 0, ErrorCode::missing_auth_exception,
            "missing authority of ", actor, "/", permission);
}

void require_recipient(Host& host, Name recipient) { host.chain.notify(recipient); }

template <bool context_free>
void send_inline(Host& host, Bytes packed) {
    constexpr ErrorCode invalid = ErrorCode::action_validate_exception;
    const std::uint32_t limit = host.chain.parameters().config.max_inline_action_size;
    require(packed.size() < limit, ErrorCode::inline_action_too_big, "an inline action has ", packed.size(),
            " bytes, but must have fewer than ", limit);
    const auto action = from_bytes<Action>(packed);
    require(host.chain.has_account(action.account), invalid, "an inline action is for ", action.account,
            ", which does not exist");
    require(!context_free || action.authorization.empty(), invalid, "a context-free inline action has authorizers");
    for (const PermissionLevel level : action.authorization) {
        require(host.chain.permission_last_used(level).has_value(), invalid, "an inline action declares ", level,
                ", which does not exist");
    }
    host.chain.send_inline(action, context_free);
}

constexpr Access aware = Access::context_aware;

constexpr HostRow action_rows[] = {
    row<read_action_data>("read_action_data"),
    row<action_data_size>("action_data_size"),
    row<current_receiver>("current_receiver"),
    row<get_sender, aware>("get_sender", Feature::get_sender),
    row<set_action_return_value, aware>("set_action_return_value", Feature::action_return_value),
    row<has_auth, aware>("has_auth"),
    row<require_auth, aware>("require_auth"),
    row<require_auth2, aware>("require_auth2"),
    row<require_recipient, aware>("require_recipient"),
    row<send_inline<false>, aware>("send_inline"),
    row<send_inline<true>, aware>("send_context_free_inline"),
};

}  // namespace

std::span<const HostRow> action_functions() { return action_rows; }

}  // namespace oribi::antelope
