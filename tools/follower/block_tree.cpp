#include "tools/follower/block_tree.hpp"

namespace oribi::follower {
namespace {

using namespace chain;

/// Before Savanna the best block is the one that makes most irreversible, and then the highest. Under Savanna it is the
/// one that claims the latest quorum, and then the latest.
auto rank_of(const HeaderState& state) {
    const Header& header = state.header();
    return header.proper() ? std::tuple{true, state.finality->commitments.claimed_slot, header.slot, state.id()}
                           : std::tuple{false, state.irreversible(), state.number(), state.id()};
}

}  // namespace

BlockTree::Tips BlockTree::tips() const {
    const std::scoped_lock lock{mutex_};
    return {best_, final_, weight_};
}

SharedHeaderState BlockTree::find(const Digest& id) const {
    const std::scoped_lock lock{mutex_};
    if (id == root_->id()) return root_;
    const auto found = links_.find(id);
    return found == links_.end() ? nullptr : found->second.block->header.state;
}

void BlockTree::add(SharedBlock block) {
    const std::scoped_lock lock{mutex_};
    const SharedHeaderState state = block->header.state;
    const auto parent = links_.find(state->header().previous);
    if (state->number() <= final_->number() || links_.contains(state->id()) ||
        (parent == links_.end() && state->header().previous != root_->id()))
        return;
    const bool is_better = best_ == root_ || rank_of(*state) > rank_of(*best_);
    if (!is_better && links_.size() - (best_->number() - root_->number()) >= max_rivals) return;

    weight_ += block->weight;
    Link& link = links_[state->id()] = {std::move(block), parent == links_.end() ? nullptr : &parent->second};
    link.is_rejected = link.parent != nullptr && link.parent->is_rejected;
    if (is_better && !link.is_rejected) best_ = state;
    if (state->irreversible() <= final_->number()) return;
    const Link* ancestor = &link;
    for (std::uint32_t steps = state->number() - state->irreversible(); steps != 0; --steps)
        ancestor = ancestor->parent;
    final_ = ancestor->block->header.state;
}

void BlockTree::reject(const Digest& id, Fault fault) {
    const std::scoped_lock lock{mutex_};
    Link& link = links_.at(id);
    link.is_rejected = true;
    link.fault = std::move(fault);
    for (auto& [other, later] : links_) later.is_rejected |= later.parent != nullptr && later.parent->is_rejected;
    choose_best();
}

void BlockTree::choose_best() {
    best_ = root_;
    for (const auto& [id, link] : links_)
        if (const SharedHeaderState& state = link.block->header.state;
            !link.is_rejected && (best_ == root_ || rank_of(*state) > rank_of(*best_)))
            best_ = state;
}

std::vector<const BlockTree::Link*> BlockTree::path_to(const Digest& id) const {
    std::vector<const Link*> path;
    for (const Link* link = id == root_->id() ? nullptr : &links_.at(id); link != nullptr; link = link->parent)
        path.push_back(link);
    std::ranges::reverse(path);
    return path;
}

BlockTree::Branch BlockTree::branch(bool only_final) const {
    const std::scoped_lock lock{mutex_};
    const std::size_t final_count = final_->number() - root_->number();
    std::vector<const Link*> path = path_to(best_->id());
    if (only_final ||
        (final_count != 0 && (path.size() < final_count || path[final_count - 1]->block->id() != final_->id())))
        path = path_to(final_->id());

    Branch branch{.final = final_->number()};
    for (const Link* const link : path) {
        if (link->fault) throw Divergence{*link->fault};
        branch.blocks.push_back(link->block);
    }
    return branch;
}

void BlockTree::advance_root(const Digest& id) {
    const std::scoped_lock lock{mutex_};
    if (id == root_->id()) return;
    root_ = links_.at(id).block->header.state;
    std::erase_if(links_, [&](const auto& entry) {
        const Link& link = entry.second;
        const Digest& previous = link.block->block().header.previous;
        const bool goes = previous != id && (link.block->number() <= root_->number() || !links_.contains(previous));
        if (goes) weight_ -= link.block->weight;
        return goes;
    });
    for (auto link = links_.begin(); link != links_.end() && link->second.block->number() == root_->number() + 1;
         ++link)
        link->second.parent = nullptr;
    if (!links_.contains(final_->id())) final_ = root_;
    if (!links_.contains(best_->id())) choose_best();
}

}  // namespace oribi::follower
