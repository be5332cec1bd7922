#include "tools/chain/fault.hpp"

#include <fmt/core.h>

namespace oribi::chain {
namespace {

/// `{0}` is what was found, `{1}` what was expected, and `{2}` the subject.
std::string_view sentence_of(Rule rule) {
    using enum Rule;
    switch (rule) {
    case previous_id: return "the id of the previous block is {0} in the log but {1} in the replay";
    case later_slot: return "it has slot {0}, which is no later than slot {1} of the previous block";
    case schedule_version: return "it has the schedule version {0}, and not {1}";
    case extension_order: return "its extension {0} is unknown, repeated or out of order";
    case well_formed: return "{0}";
    case scheduled_producer: return "its producer is {0}, but it is the turn of {1}";
    case confirms_once: return "its producer confirms a block twice";
    case schedule_form: return "it has a schedule in the form from before {0}";
    case needs_wtmsig: return "its schedule or its further signatures need WTMSIG_BLOCK_SIGNATURES";
    case known_feature: return "it activates the unknown protocol feature {0}";
    case feature_order: return "it activates {0} again or before a feature that it depends on";
    case no_early_certificate: return "it has a certificate before Savanna";
    case transition_claim: return "it claims a quorum during the transition to Savanna";
    case claim_order: return "it claims a block that it cannot: {0}, where its parent claimed {1}";
    case finalizer_generation: return "its finalizer policy has the generation {0}, which is not after {1}";

    case signature_count: return "it has more signatures than its producer has keys";
    case signature_form: return "{0}";
    case producers_key: return "it has a signature that is not its producer's";
    case signature_weight: return "it has too few of its producer's signatures: their weight is {0} of {1}";

    case no_needless_certificate: return "it has a certificate, though its claim is not new";
    case has_certificate: return "it has no certificate for its claim";
    case certificate_block: return "its certificate is for block {0}, but it claims block {1}";
    case certificate_strength: return "its certificate is not as strong or as weak as its claim";
    case pending_votes:
        return "its certificate must have the votes of a pending policy if there was one, and only then";
    case known_finalizers: return "it claims a block whose finalizers are no longer known";
    case has_votes: return "its certificate has no votes";
    case voter_count: return "its certificate is for {0} finalizers, and the policy has {1}";
    case single_vote: return "a finalizer votes both weakly and strongly";
    case quorum: return "its certificate has the weight {0}, and a quorum is {1}";
    case same_vote_in_both_policies: return "a finalizer of both policies votes differently in each";
    case vote_signature: return "the signature of its certificate is wrong";

    case genesis_id: return "the id is {0} in the log but {1} in the replay";
    case transaction_root: return "the transaction root is {0} in the log but {1} in the replay";
    case preactivated_features: return "it leaves out the pre-activated protocol feature {1}";
    case transaction_succeeds: return "transaction {2} failed with {0}";
    case announced_schedule: return "it announces another producer schedule than the one that was proposed";
    case proposed_finalizers: return "it states other finalizers than those that its transactions proposed";
    case proposed_producers: return "it states other producers than those that its transactions proposed";
    case action_root: return "the action root is {0} in the log but {1} in the replay";
    case finality_root:
        return "the finality root, which covers the actions up to block {2}, is {0} in the log but {1} in the replay";
    }
    return {};
}

}  // namespace

std::string to_string(const Fault& fault) {
    return fmt::format(
        "block {}: {}{}", fault.block,
        fault.rule > Rule::previous_id && fault.rule < Rule::signature_count ? "its header is invalid: " : "",
        fmt::format(fmt::runtime(sentence_of(fault.rule)), fault.found, fault.expected, fault.subject));
}

}  // namespace oribi::chain
