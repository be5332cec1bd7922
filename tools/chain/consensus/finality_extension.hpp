#pragma once

#include "tools/chain/blocks/block.hpp"

namespace oribi::chain {

struct ProposerPolicy {
    BlockSlot proposed_at = 0;
    Schedule schedule;
};

/// How a header tells a list from the one before it.
template <class T>
struct ListEdit {
    std::vector<std::uint16_t> removed;
    std::vector<std::pair<std::uint16_t, T>> inserted;

    /// Removes all of a list of `old_size` elements, and inserts `list`.
    [[nodiscard]] static ListEdit replacing(std::size_t old_size, const std::vector<T>& list) {
        ListEdit edit;
        for (std::size_t i = 0; i < old_size; ++i) edit.removed.push_back(static_cast<std::uint16_t>(i));
        for (const T& element : list)
            edit.inserted.emplace_back(static_cast<std::uint16_t>(edit.inserted.size()), element);
        return edit;
    }

    /// Throws `Error` if the edit does not fit.
    [[nodiscard]] std::vector<T> applied_to(const std::vector<T>& old) const {
        std::vector<T> list;
        auto next_removed = removed.begin();
        for (std::size_t i = 0; i < old.size(); ++i) {
            if (next_removed != removed.end() && *next_removed == i)
                ++next_removed;
            else
                list.push_back(old[i]);
        }
        require_header(next_removed == removed.end(), "a policy change removes an entry that is not there");
        for (const auto& [position, element] : inserted) {
            require_header(position <= list.size(), "a policy change inserts past the end");
            list.insert(list.begin() + position, element);
        }
        return list;
    }
};

struct FinalizerChange {
    std::uint32_t generation;
    std::uint64_t threshold;
    ListEdit<Finalizer> edit;

    [[nodiscard]] FinalizerPolicy applied_to(const FinalizerPolicy& old) const {
        return {generation, threshold, edit.applied_to(old.finalizers)};
    }
};

struct ProposerChange {
    std::uint32_t version;
    BlockSlot proposed_at;
    ListEdit<Producer> edit;

    [[nodiscard]] ProposerPolicy applied_to(const ProposerPolicy& old) const {
        return {proposed_at, {version, edit.applied_to(old.schedule.producers)}};
    }
};

/// What every header has from the start of Savanna on: the latest ancestor that has a quorum, and new policies.
struct FinalityExtension {
    std::uint32_t claimed = 0;
    bool strong = false;
    std::optional<FinalizerChange> finalizers;
    std::optional<ProposerChange> proposers;

    /// Throws `Error`.
    [[nodiscard]] static std::optional<FinalityExtension> of(const Header& header) {
        return find_extension<FinalityExtension>(header.extensions, HeaderExtension::finality);
    }
};

/// The policies that a block proposes.
struct NewPolicies {
    std::optional<FinalizerPolicy> finalizers;
    std::optional<ProposerPolicy> proposers;
};

}  // namespace oribi::chain
