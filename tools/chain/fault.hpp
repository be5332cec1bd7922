#pragma once

#include "executor/antelope/fail.hpp"
#include "support/input_error.hpp"

#include <oribi/antelope/digest.hpp>

namespace oribi::chain {

/// What a block must satisfy. fault.cpp has the sentence for each.
enum class Rule : std::uint8_t {
    // The header, by its parent's header state alone.
    previous_id,
    later_slot,
    schedule_version,
    extension_order,
    well_formed,
    scheduled_producer,
    confirms_once,
    schedule_form,
    needs_wtmsig,
    known_feature,
    feature_order,
    no_early_certificate,
    transition_claim,
    claim_order,
    finalizer_generation,

    // The producer's signatures.
    signature_count,
    signature_form,
    producers_key,
    signature_weight,

    // The quorum certificate.
    no_needless_certificate,
    has_certificate,
    certificate_block,
    certificate_strength,
    pending_votes,
    known_finalizers,
    has_votes,
    voter_count,
    single_vote,
    quorum,
    same_vote_in_both_policies,
    vote_signature,

    // What the block does.
    genesis_id,
    transaction_root,
    preactivated_features,
    transaction_succeeds,
    announced_schedule,
    proposed_finalizers,
    proposed_producers,
    action_root,
    finality_root,
};

/// The rule that a block breaks. The texts are empty where the rule has no use for them.
struct Fault {
    std::uint32_t block = 0;
    Rule rule{};
    std::string found;     ///< What the block has.
    std::string expected;  ///< What the chain calls for.
    std::string subject;   ///< The part of the block, such as the id of a transaction.

    /// Whether the fault is in what vouches for the block, and not in what the block says or does.
    [[nodiscard]] bool is_in_signatures() const noexcept {
        return rule >= Rule::signature_count && rule <= Rule::vote_signature;
    }
};

/// A sentence that starts with the block's number.
[[nodiscard]] std::string to_string(const Fault& fault);

/// Carries a fault out of work that cannot go on after it.
class Divergence : public std::runtime_error {
public:
    /// `advice` follows the fault's sentence.
    explicit Divergence(Fault cause, const std::string& advice = {})
        : runtime_error{to_string(cause) + advice}, fault{std::move(cause)} {}

    Fault fault;
    std::string receipts;  ///< The receipts that may be at fault, as an observer described them.
};

/// Holds one block to rules, and throws `Divergence` for one that it breaks.
struct BlockCheck {
    std::uint32_t block;

    /// `texts` are those of a `Fault`, in its order. They are only formatted if the rule is broken.
    void operator()(bool holds, Rule rule, const auto&... texts) const {
        if (!holds) [[unlikely]]
            broken(rule, texts...);
    }

    void equal(Rule rule, const auto& found, const auto& expected, const auto&... subject) const {
        (*this)(found == expected, rule, found, expected, subject...);
    }

    [[noreturn, gnu::cold, gnu::noinline]] void broken(Rule rule, const auto&... texts) const {
        throw Divergence{{block, rule, text_of(texts)...}};
    }

private:
    static std::string text_of(const antelope::Digest& digest) { return antelope::to_hex(digest); }
    static std::string text_of(const auto& value) { return antelope::concat(value); }
};

}  // namespace oribi::chain
