#include "tools/chain/execution/receipts.hpp"

namespace oribi::chain {
namespace {

/// A notification usually has the digest of the delivery before it.
bool same_digest(const ActionReceipt& a, const ActionReceipt& b) {
    const auto same_view = [](auto x, auto y) { return x.data() == y.data() && x.size() == y.size(); };
    return same_view(a.action.data, b.action.data) && same_view(a.action.authorization, b.action.authorization) &&
           a.action.account == b.action.account && a.action.name == b.action.name && a.return_value.empty() &&
           b.return_value.empty();
}

}  // namespace

// Each step runs over all the receipts, so that neighbours in the batch are independent and of like size.
void ReceiptHasher::digest(std::span<const ActionReceipt> receipts, FeatureSet features) {
    receipts_ = receipts;
    digests_.resize(receipts.size());
    scratch_.resize(receipts.size());
    const auto repeats = [&](std::size_t i) { return i != 0 && same_digest(receipts[i - 1], receipts[i]); };
    const auto for_each_new = [&](const auto& step) {
        for (std::size_t i = 0; i < receipts.size(); ++i)
            if (!repeats(i)) step(i, receipts[i].action);
        sha_.flush();
    };

    if (features.has(Feature::action_return_value)) {
        for_each_new(
            [&](std::size_t i, const Action& a) { sha_.add(digests_[i], a.account, a.name, a.authorization); });
        for_each_new([&](std::size_t i, const Action& a) { sha_.add(scratch_[i], a.data, receipts[i].return_value); });
        for_each_new([&](std::size_t i, const Action& /*action*/) { sha_.add(digests_[i], digests_[i], scratch_[i]); });
    } else {
        for_each_new([&](std::size_t i, const Action& action) { sha_.add(digests_[i], action); });
    }
    for (std::size_t i = 0; i < receipts.size(); ++i)
        if (repeats(i)) digests_[i] = digests_[i - 1];
}

Digest ReceiptHasher::root(Tree tree) {
    const auto for_each = [&](const auto& step) {
        for (std::size_t i = 0; i < receipts_.size(); ++i) step(scratch_[i], receipts_[i], digests_[i]);
        sha_.flush();
    };
    if (tree == Tree::legacy) {
        for_each([&](Digest& leaf, const ActionReceipt& r, const Digest& action) {
            sha_.add(leaf, r.receiver, action, r.global_sequence, r.recv_sequence, r.auth_sequence, r.code_sequence,
                     r.abi_sequence);
        });
    } else {
        for_each([&](Digest& witness, const ActionReceipt& r, const Digest& /*action*/) {
            sha_.add(witness, r.global_sequence, r.auth_sequence, r.code_sequence, r.abi_sequence);
        });
        for_each([&](Digest& witness, const ActionReceipt& r, const Digest& action) {
            sha_.add(witness, r.receiver, r.recv_sequence, r.action.account, r.action.name, action, witness);
        });
    }
    return merkle_root(tree, scratch_, sha_);
}

}  // namespace oribi::chain
