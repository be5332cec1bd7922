#include "tools/replay/scout.hpp"

#include "tools/replay/execution/native_actions.hpp"

namespace oribi::replay {

bool Scout::advance(LogPosition replayed, std::uint32_t last) {
    // More could push the contracts in use out of memory.
    constexpr std::size_t most_ahead = 64;
    while (!found_in_.empty() && found_in_.front() < replayed.block) found_in_.pop_front();
    if (found_in_.size() >= most_ahead) return false;
    if (reader_.position.block < replayed.block) reader_.position = replayed;
    try {
        reader_.read(batch_, last);
        for (const Block& block : batch_.blocks) visit(block);
    } catch (const std::runtime_error&) {
        return false;  // The replay reports it on getting there.
    }
    return !batch_.blocks.empty();
}

void Scout::visit(const Block& block) {
    for (const TransactionReceipt& receipt : batch_.transactions_of(block)) {
        for (const Action& action : receipt.input.view.actions) {
            if (action.account != system_account || action.name != "setcode"_n) continue;
            const Bytes code = from_bytes<SetCode>(action.data).code;
            contracts_.prepare(sha256(code), code);
            found_in_.push_back(block.header.number());
        }
    }
}

}  // namespace oribi::replay
