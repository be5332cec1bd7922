#include "tools/devnode/edits.hpp"

#include "tools/chain/development_key.hpp"
#include "tools/chain/execution/native_actions.hpp"
#include "tools/devnode/row_edit.hpp"

namespace oribi::devnode {
namespace {

using namespace chain;

constexpr std::uint8_t extension_version = 1;

const Permission& create_permission(State& state, PermissionLevel level, const Permission* parent, Time now) {
    const Authority authority{.threshold = 1, .keys = {{development_key(), 1}}};
    charge_directly(state, level.actor, permission_bytes(authority));
    return state.create_permission(level, parent, authority, now);
}

std::uint16_t weight_to_act_alone(const Authority& authority) {
    return static_cast<std::uint16_t>(std::min<std::uint32_t>(authority.threshold, UINT16_MAX));
}

void change_authority(State& state, const Permission& permission, Authority authority) {
    charge_directly(state, permission.level.actor,
                    permission_bytes(authority) - permission_bytes(permission.authority));
    state.set_authority(permission, std::move(authority));
}

void add_code(State& state, const Permission& permission, PermissionLevel code) {
    Authority authority = permission.authority;
    authority.accounts.insert(std::ranges::lower_bound(authority.accounts, code, {}, &AccountWeight::level),
                              {code, weight_to_act_alone(authority)});
    change_authority(state, permission, std::move(authority));
}

void set_key(State& state, const Permission& permission, const PublicKey& key) {
    Authority authority = permission.authority;
    authority.threshold = weight_to_act_alone(authority);
    authority.keys = {{key, weight_to_act_alone(authority)}};
    change_authority(state, permission, std::move(authority));
}

}  // namespace

bool Edit::is_done(const State& state) const {
    const Account* const account = state.find_account(level.actor);
    const Permission* const permission = state.find_permission(level);
    if (account == nullptr) return false;
    switch (kind) {
    case Kind::create_account: return true;
    case Kind::create_permission: return permission != nullptr;
    case Kind::add_code:
        return permission != nullptr &&
               std::ranges::count(permission->authority.accounts, PermissionLevel{contract, code_permission},
                                  &AccountWeight::level) != 0;
    case Kind::set_code: return account->code && account->code->wasm == bytes;
    case Kind::set_abi: return std::ranges::equal(account->abi.bytes(), bytes);
    case Kind::set_key:
    case Kind::edit_row: return false;
    }
    fail(ErrorCode::assert_exception, "a block has an edit of an unknown kind");
}

void Edit::apply(State& state, const PendingBlock& block) const {
    if (is_done(state)) return;
    const Name actor = level.actor;
    if (kind == Kind::create_account) {
        state.create_account(actor, block.slot);
        charge_directly(state, actor, account_bytes);
        create_permission(state, {actor, active_permission},
                          &create_permission(state, {actor, owner_permission}, nullptr, block.time()), block.time());
        return;
    }
    const Account& account = state.account(actor);
    if (kind == Kind::create_permission) {
        create_permission(state, level, &state.permission({actor, active_permission}), block.time());
        if (state.links.contains({actor, contract})) return;
        state.add_link({actor, contract}, any_permission);
        charge_directly(state, actor, link_bytes);
    } else if (kind == Kind::add_code) {
        add_code(state, state.permission(level), {contract, code_permission});
    } else if (kind == Kind::set_key) {
        set_key(state, state.permission(level), from_bytes<PublicKey>(bytes));
    } else if (kind == Kind::edit_row) {
        from_bytes<RowEdit>(bytes).apply(state);
    } else if (kind == Kind::set_code) {
        charge_directly(state, actor, change_code(state, account, sha256(bytes), bytes, block));
    } else {
        charge_directly(state, actor, change_abi(state, account, bytes));
    }
}

LocalChanges LocalChanges::of(const Block& block) {
    const auto found = std::ranges::find(block.extensions, extension_id, &Extension::id);
    if (found == block.extensions.end()) return {};
    Reader in{found->data};
    require(unpacked<std::uint8_t>(in) == extension_version, ErrorCode::assert_exception,
            "a block has edits of a later release");
    return unpacked<LocalChanges>(in);
}

std::vector<Extension> LocalChanges::extensions() const {
    if (!skips_onblock && edits.empty()) return {};
    Blob data = to_bytes(extension_version, *this);
    if (data.size() > antelope::max_string_size)
        throw std::invalid_argument{"the contract and its ABI are over 20 MiB together"};
    return {{extension_id, std::move(data)}};
}

Intervention LocalChanges::intervention(const PendingBlock& block, Bounds onblock) const {
    return {skips_onblock, onblock, [this, &block](State& state) {
                for (const Edit& edit : edits) edit.apply(state, block);
            }};
}

}  // namespace oribi::devnode
