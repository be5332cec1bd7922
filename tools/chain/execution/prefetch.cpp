#include "tools/chain/execution/prefetch.hpp"

#include <boost/container/static_vector.hpp>

namespace oribi::chain {
namespace {

template <class T>
void fetch(const T* object) noexcept {
    if (object != nullptr) prefetch_bytes(std::as_bytes(std::span{object, 1}));
}

struct Guesses {
    static constexpr std::size_t capacity = 64;

    struct Party {
        Name contract;
        Name account;
    };

    /// An action's first fields are mostly the accounts that it is about, and those are the scopes of their rows.
    void add(const Action& action) {
        const auto note = [](auto& list, auto guess) {
            if (list.size() < capacity) list.push_back(guess);
        };
        Name signer{};
        for (const PermissionLevel level : action.authorization) {
            note(permissions, level);
            note(parties, Party{action.account, signer = level.actor});
        }
        for (std::size_t at = 0; at < 2 * sizeof(Name) && at + sizeof(Name) <= action.data.size(); at += sizeof(Name))
            if (const auto name = from_bytes<Name>(action.data.subspan(at, sizeof(Name))); name != signer)
                note(parties, Party{action.account, name});
    }

    boost::container::static_vector<PermissionLevel, capacity> permissions;
    boost::container::static_vector<Party, capacity> parties;
};

}  // namespace

void prefetch_bytes(Bytes bytes) noexcept {
    constexpr std::size_t line = 64, most = 4 * line;
    for (std::size_t offset = 0; offset < std::min(bytes.size(), most); offset += line)
        __builtin_prefetch(&bytes[offset]);
}

void prefetch(const State& state, std::span<const TransactionReceipt> transactions) {
    Guesses guesses;
    for (const TransactionReceipt& transaction : transactions)
        for (const Action& action : transaction.input.view.actions) guesses.add(action);
    // The loops are short, so that the processor has several turns of each under way.
    for (const Guesses::Party party : guesses.parties) fetch(state.find_account(party.account));
    for (const Guesses::Party party : guesses.parties) state.tables.prefetch(party.contract, party.account);
    for (const PermissionLevel level : guesses.permissions) fetch(state.find_permission(level));
}

}  // namespace oribi::chain
