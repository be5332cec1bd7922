#include "tools/replay/code_prefetcher.hpp"

#include "tools/chain/execution/look_ahead.hpp"

namespace oribi::replay {

using namespace chain;

bool CodePrefetcher::advance(const LogPosition& replayed, std::uint32_t last) {
    // More could push the contracts in use out of memory.
    constexpr std::size_t most_ahead = 64;
    while (!found_in_.empty() && found_in_.front() < replayed.block) found_in_.pop_front();
    if (found_in_.size() >= most_ahead) return false;
    if (reader_.position.block < replayed.block) reader_.position = replayed;
    try {
        reader_.read(batch_, last);
    } catch (const std::runtime_error&) {
        return false;  // The replay reports it on getting there.
    }
    for_each_action(batch_, 0, [&](const Block& block, const Action& action, Bytes new_code) {
        const auto prepare = [&](const Digest& hash, Bytes code) {
            if (found_in_.size() >= most_ahead || contracts_.holds(hash)) return;
            contracts_.prepare(hash, code);
            found_in_.push_back(block.header.number());
        };
        if (const Account* called = state_.find_account(action.account); called != nullptr && called->code)
            prepare(called->code->hash, called->code->wasm);
        if (!new_code.empty()) prepare(sha256(new_code), new_code);
    });
    return !batch_.blocks.empty();
}

}  // namespace oribi::replay
