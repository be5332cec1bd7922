// Each block here is one that Spring recorded, changed so that it breaks one rule.

#include "executor/antelope/crypto/bls12_381.hpp"
#include "tests/tools/chain/recorded.hpp"
#include "tools/chain/blocks/block_log.hpp"
#include "tools/chain/blocks/signing.hpp"
#include "tools/chain/controller.hpp"
#include "tools/chain/snapshot/snapshot.hpp"

namespace oribi::chain {
namespace {

using namespace test;
using antelope::crypto::bls12_381::Group;
using antelope::crypto::bls12_381::Points;
using enum Rule;

constexpr std::optional<Rule> no_rule;

void drop_extension(std::vector<Extension>& extensions, auto id) {
    std::erase_if(extensions,
                  [&](const Extension& extension) { return extension.id == static_cast<std::uint16_t>(id); });
}

void set_extension(std::vector<Extension>& extensions, auto id, Blob data) {
    drop_extension(extensions, id);
    extensions.push_back({static_cast<std::uint16_t>(id), std::move(data)});
    std::ranges::sort(extensions, {}, &Extension::id);
}

using Change = std::function<void(Block&)>;

Change in_finality_extension(const std::function<void(FinalityExtension&)>& change) {
    return [=](Block& block) {
        FinalityExtension extension = FinalityExtension::of(block.header).value();
        change(extension);
        set_extension(block.header.extensions, HeaderExtension::finality, to_bytes(extension));
    };
}

Change activating(const std::vector<Digest>& features) {
    return [=](Block& block) { set_extension(block.header.extensions, HeaderExtension::features, to_bytes(features)); };
}

class validation : public testing::Test {
protected:
    /// Goes to the first block after a snapshot that is `wanted`.
    void start_after(std::uint32_t snapshot, const std::function<bool()>& wanted) {
        controller.emplace(load_snapshot(history_snapshot(snapshot)), contracts, Validation::unsigned_blocks);
        for (BlockReader reader{blocks, snapshot + 1};;) {
            reader.read(batch, reader.position.block);
            if (wanted()) break;
            ASSERT_FALSE(controller->apply(block(), batch.transactions));
        }
        controller->validation = Validation::everything;
        parent = controller->head();
    }

    void start_after(std::uint32_t snapshot) {
        start_after(snapshot, [&] { return !batch.transactions.empty() && batch.transactions[0].packed; });
    }

    Block& block() { return batch.blocks.at(0); }

    /// The rule that the block breaks once it is changed, by its header and what vouches for it.
    std::optional<Rule> broken(const Change& change, Validation level = Validation::everything) try {
        Block changed = block();
        change(changed);
        const CheckedHeader checked = check_header(parent, changed, level);
        return rule_of(checked.endorsement ? verify_signatures(changed, *checked.endorsement) : std::nullopt);
    } catch (const Divergence& divergence) {
        return rule_of(divergence.fault);
    }

    /// The same by what it does, as if its producer had signed the change.
    std::optional<Rule> broken_when_run(const Change& change, Receipts receipts) {
        Block changed = block();
        change(changed);
        const Digest before = integrity_hash(controller->chain());
        const std::optional<Fault> fault =
            controller->apply(changed, receipts, check_header(parent, changed, Validation::unsigned_blocks).state);
        if (!fault) controller->pop();
        EXPECT_EQ(integrity_hash(controller->chain()), before);
        return rule_of(fault);
    }
    std::optional<Rule> broken_when_run(const Change& change) { return broken_when_run(change, batch.transactions); }

    std::string transaction_fault(const std::function<void(TransactionReceipt&)>& change) {
        std::vector<TransactionReceipt> receipts = batch.transactions;
        change(receipts[0]);
        EXPECT_EQ(broken_when_run([](Block&) {}, receipts), transaction_succeeds);
        return sentence;
    }

    Engine engine{{.strategy = Strategy::interpreter}};
    Contracts contracts{engine};
    BlockLog blocks{recorded_history};
    std::optional<Controller> controller;
    HeaderState parent;  ///< A copy of the head, which a test may change.
    BlockBatch batch;
    std::string sentence;  ///< That of the last fault.

private:
    std::optional<Rule> rule_of(const std::optional<Fault>& fault) {
        if (!fault) return std::nullopt;
        EXPECT_EQ(fault->block, block().header.number());
        sentence = to_string(*fault);
        return fault->rule;
    }
};

TEST_F(validation, the_rules_of_a_header_in_either_era) {
    for (const std::uint32_t snapshot : {110, 1040}) {
        start_after(snapshot);
        parent.features.add(Feature::wtmsig_block_signatures);
        EXPECT_EQ(broken([](Block&) {}), no_rule);
        EXPECT_EQ(broken([](Block& b) { b.header.previous.back() ^= std::byte{1}; }), previous_id);
        EXPECT_EQ(broken([&](Block& b) { b.header.slot = parent.header().slot; }), later_slot);
        EXPECT_EQ(broken([](Block& b) { ++b.header.schedule_version; }), schedule_version);
        EXPECT_EQ(broken([](Block& b) { b.header.producer = "nobody"_n; }), scheduled_producer);
        EXPECT_THAT(sentence, HasSubstr("its producer is nobody, but it is the turn of"));
        EXPECT_EQ(broken([](Block& b) { ++b.header.confirmed; }), confirms_once);
        EXPECT_EQ(broken([](Block& b) { b.header.new_producers.emplace(); }), schedule_form);
        EXPECT_EQ(broken([](Block& b) { b.header.extensions.push_back({3}); }), extension_order);
        EXPECT_EQ(broken([](Block& b) { b.extensions = {{1}}; }), extension_order);
        EXPECT_EQ(broken([](Block& b) { b.extensions = {{2}, {2}}; }), extension_order);
        EXPECT_EQ(broken([](Block& b) { b.header.extensions = {{1}, {0}}; }), extension_order);
        EXPECT_EQ(broken(activating({})), well_formed);
        EXPECT_EQ(broken(activating({Digest{}})), known_feature);
        EXPECT_EQ(broken(activating({all_features().front().digest})), feature_order);

        const auto forge = [](Block& b) { b.signature.compact.back() ^= std::byte{1}; };
        EXPECT_EQ(broken(forge, Validation::signed_blocks), producers_key);
        EXPECT_EQ(broken(forge, Validation::unsigned_blocks), no_rule);
        EXPECT_EQ(broken([](Block& b) { b.signature.compact[33] |= std::byte{0x80}; }), signature_form);
        EXPECT_EQ(broken([](Block& b) {
                      set_extension(b.extensions, BlockExtension::signatures, to_bytes(std::vector(9, b.signature)));
                  }),
                  signature_count);
    }
}

TEST_F(validation, the_rules_of_a_header_before_savanna) {
    start_after(110);
    EXPECT_EQ(broken([](Block& b) { b.extensions = {{3}}; }), no_early_certificate);
    EXPECT_EQ(broken([](Block& b) {
                  set_extension(b.header.extensions, HeaderExtension::finality,
                                to_bytes(FinalityExtension{b.header.number(), true}));
              }),
              transition_claim);
    const auto savanna = std::ranges::find(all_features(), Feature::savanna, &FeatureInfo::feature);
    EXPECT_EQ(broken(activating({savanna->digest})), feature_order);

    parent.features.add(Feature::wtmsig_block_signatures);
    // The same signature must now make up more weight, and may not count twice for that.
    for (Producer& producer : parent.legacy->active.producers) {
        producer.authority.keys.push_back({{}, 1});
        producer.authority.threshold = 100;
    }
    EXPECT_EQ(broken([](Block&) {}), signature_weight);
    const auto sign_twice = [](Block& b) { b.extensions = {{2, to_bytes(std::vector{b.signature})}}; };
    EXPECT_EQ(broken(sign_twice), signature_form);
    parent.features = {};
    EXPECT_EQ(broken(sign_twice), needs_wtmsig);
}

TEST_F(validation, a_header_states_what_its_block_did_before_savanna) {
    start_after(110);
    EXPECT_EQ(broken_when_run([](Block&) {}), no_rule);
    EXPECT_EQ(broken_when_run([](Block& b) { b.header.action_root.back() ^= std::byte{1}; }), action_root);

    start_after(110, [&] { return !controller->chain().state.preactivated.empty(); });
    EXPECT_EQ(broken_when_run([](Block& b) { drop_extension(b.header.extensions, HeaderExtension::features); }),
              preactivated_features);

    start_after(110, [&] { return chain::announced_schedule(block().header).has_value(); });
    EXPECT_EQ(broken_when_run([](Block& b) {
                  b.header.new_producers.reset();
                  drop_extension(b.header.extensions, HeaderExtension::schedule);
              }),
              Rule::announced_schedule);

    start_after(810, [&] { return FinalityExtension::of(block().header).has_value(); });
    EXPECT_EQ(broken_when_run(in_finality_extension([](FinalityExtension& e) { ++e.finalizers->threshold; })),
              proposed_finalizers);
}

TEST_F(validation, a_header_states_what_its_block_did_under_savanna) {
    start_after(1040);
    const std::uint32_t generation = parent.savanna->newest_generation;
    EXPECT_EQ(broken_when_run([](Block&) {}), no_rule);
    EXPECT_EQ(broken_when_run([](Block& b) { b.header.action_root.back() ^= std::byte{1}; }), finality_root);
    EXPECT_EQ(broken(in_finality_extension([&](FinalityExtension& e) { e.finalizers = {generation, 1}; })),
              finalizer_generation);
    EXPECT_EQ(broken_when_run(in_finality_extension([&](FinalityExtension& e) { e.finalizers = {generation + 1, 1}; })),
              proposed_finalizers);
    EXPECT_EQ(broken_when_run(in_finality_extension([](FinalityExtension& e) { e.proposers = {99, 0}; })),
              proposed_producers);
}

TEST_F(validation, the_rules_of_a_transaction) {
    start_after(110);
    using Receipt = TransactionReceipt;
    EXPECT_THAT(transaction_fault([](Receipt& r) { r.packed->signatures = {}; }),
                HasSubstr("unsatisfied_authorization"));
    EXPECT_THAT(transaction_fault([](Receipt& r) { r.input.view.expiration = 0; }), HasSubstr("expired_tx_exception"));
    EXPECT_THAT(transaction_fault([](Receipt& r) { r.input.view.expiration += 1'000'000; }),
                HasSubstr("tx_exp_too_far"));
    EXPECT_THAT(transaction_fault([](Receipt& r) { ++r.input.view.ref_block_prefix; }), HasSubstr("invalid_ref_block"));
    EXPECT_THAT(transaction_fault([](Receipt& r) { r.input.view.max_net_usage_words = 1; }),
                HasSubstr("tx_net_usage_exceeded"));
    EXPECT_THAT(transaction_fault([](Receipt& r) { r.cpu = 1'000'000; }), HasSubstr("tx_cpu_usage_exceeded"));
    EXPECT_THAT(transaction_fault([](Receipt& r) { r.cpu = 0; }), HasSubstr("less CPU than the minimum"));
    EXPECT_THAT(transaction_fault([](Receipt& r) { ++r.net_words.value; }), HasSubstr("but the block says"));
    EXPECT_THAT(transaction_fault([](Receipt& r) { r.status = Status::delayed; }), HasSubstr("its status is executed"));
    std::vector<Receipt> twice = batch.transactions;
    twice.push_back(twice[0]);
    EXPECT_EQ(broken_when_run([](Block&) {}, twice), transaction_succeeds);
    EXPECT_THAT(sentence, HasSubstr("tx_duplicate"));
}

/// No recorded chain has weak votes or finality that stalls, so this signs for finalizers whose secrets are 1, 2 and
/// on.
class certificate : public validation {
protected:
    certificate() {
        start_after(1040);
        savanna().active_finalizers = policy(savanna().active_finalizers->generation, {1, 2, 3, 4});
        savanna().pending_finalizers.reset();
    }

    SavannaState& savanna() { return *parent.savanna; }

    template <Group group>
    static Blob times(Bytes point, std::uint8_t factor) {
        Blob product(point.size());
        EXPECT_TRUE(Points<group>::weighted_sum(point, Digest{std::byte{factor}}, 1, product, [] {}));
        return product;
    }

    static FinalizerPolicy policy(std::uint32_t generation, std::initializer_list<std::uint8_t> secrets) {
        FinalizerPolicy made{generation, 3};
        for (const std::uint8_t secret : secrets)
            made.finalizers.push_back({"", 1, times<Group::g1>(g1_generator(), secret)});
        return made;
    }

    /// Votes for the parent. Each letter is a finalizer's: `s` votes strongly, `w` weakly, and `b` in both ways.
    Votes votes(std::string_view letters, std::uint8_t first_secret = 1) {
        Votes made{.signature = Blob(sizeof(G2Point))};
        const auto add = [&](char kind, std::optional<Voters>& voters, std::string_view suffix) {
            Voters found;
            std::uint8_t sum = 0;
            for (std::uint8_t secret = first_secret; const char letter : letters) {
                found.bits.push_back(letter == kind || letter == 'b');
                sum += found.bits.back() ? secret : 0;
                ++secret;
            }
            if (sum == 0) return;
            voters = found;
            const Blob message = to_bytes(parent.finality->digest, Verbatim{std::as_bytes(std::span{suffix})});
            EXPECT_TRUE(Points<Group::g2>::add(Blob{made.signature}, times<Group::g2>(hash_to_g2(message), sum),
                                               made.signature));
        };
        add('s', made.strong, "");
        add('w', made.weak, "WEAK");
        return made;
    }

    /// The block's id stays as it was, so that its producer's signature does too.
    std::optional<Rule> claim_fault(std::uint32_t claimed, bool strong, const std::optional<QuorumCertificate>& proof,
                                    Validation level = Validation::everything) {
        return broken(
            [&](Block& b) {
                set_extension(b.header.extensions, HeaderExtension::finality, to_bytes(claimed, strong, false, false));
                drop_extension(b.extensions, BlockExtension::quorum_certificate);
                if (proof) set_extension(b.extensions, BlockExtension::quorum_certificate, to_bytes(*proof));
            },
            level);
    }

    std::optional<Rule> votes_fault(bool strong, const Votes& active, const std::optional<Votes>& pending = {}) {
        return claim_fault(parent.number(), strong, {{parent.number(), active, pending}});
    }
};

TEST_F(certificate, needs_a_quorum_of_strong_or_of_any_votes) {
    EXPECT_EQ(votes_fault(true, votes("s.ss")), no_rule);
    EXPECT_EQ(votes_fault(false, votes("sw.w")), no_rule);
    EXPECT_EQ(votes_fault(false, votes("www.")), no_rule);
    EXPECT_EQ(votes_fault(true, votes("s..s")), quorum);
    EXPECT_EQ(votes_fault(false, votes("s..w")), quorum);
    EXPECT_EQ(votes_fault(false, votes("sb..")), single_vote);
    EXPECT_EQ(votes_fault(true, votes("....")), has_votes);
    EXPECT_EQ(votes_fault(true, votes("sss")), voter_count);
    EXPECT_EQ(votes_fault(true, votes("sssw")), certificate_strength);
    EXPECT_EQ(votes_fault(false, votes("ssss")), certificate_strength);
}

TEST_F(certificate, has_the_signatures_of_exactly_its_voters) {
    for (const char* letters : {"ss.w", "sww.", "sss."}) {
        Votes forged = votes("ssw.");
        forged.signature = votes(letters).signature;
        EXPECT_EQ(votes_fault(false, forged), vote_signature);
        EXPECT_EQ(claim_fault(parent.number(), false, {{parent.number(), forged}}, Validation::signed_blocks), no_rule);
    }
    Votes damaged = votes("ssss");
    damaged.signature[0] ^= std::byte{1};
    EXPECT_EQ(votes_fault(true, damaged), vote_signature);
}

TEST_F(certificate, of_a_pending_policy_agrees_with_the_active_one) {
    EXPECT_EQ(votes_fault(true, votes("ssss"), votes("ssss")), pending_votes);
    savanna().pending_finalizers = {parent.number(), policy(99, {4, 5, 6, 7})};
    EXPECT_EQ(votes_fault(true, votes(".sss"), votes("sss.", 4)), no_rule);
    EXPECT_EQ(votes_fault(false, votes("sss."), votes(".ssw", 4)), no_rule);
    EXPECT_EQ(votes_fault(true, votes("ssss")), pending_votes);
    EXPECT_EQ(votes_fault(true, votes("ssss"), votes(".sss", 4)), same_vote_in_both_policies);
    EXPECT_EQ(votes_fault(true, votes("ssss"), votes("ss..", 4)), quorum);
}

TEST_F(certificate, comes_with_each_new_claim_and_with_no_other) {
    const std::uint32_t head = parent.number(), claimed = savanna().claimed();
    ASSERT_TRUE(savanna().links.back().strong);
    EXPECT_EQ(claim_fault(claimed, true, {}), no_rule);
    EXPECT_EQ(claim_fault(claimed, true, {{claimed, votes("ssss")}}), no_needless_certificate);
    EXPECT_EQ(claim_fault(head, true, {}), has_certificate);
    EXPECT_EQ(claim_fault(head, true, {}, Validation::unsigned_blocks), no_rule);
    EXPECT_EQ(claim_fault(head, true, {{claimed, votes("ssss")}}), certificate_block);
    for (const auto& [target, strong] : {std::pair{claimed, false}, {claimed - 1, true}, {head + 1, true}})
        EXPECT_EQ(claim_fault(target, strong, {}), claim_order);
}

TEST_F(certificate, of_an_earlier_block_needs_that_blocks_finalizers) {
    savanna().links.back().strong = false;
    savanna().ancestors.back().active_generation = 77;
    EXPECT_EQ(claim_fault(savanna().claimed(), true, {{savanna().claimed(), votes("ssss")}}), known_finalizers);
}

TEST(signatures, with_a_padded_type_hash_as_a_node_writes_them) {
    const auto root_with = [](const Blob& type) {
        const Blob bytes =
            to_bytes(Header{}, Signature{}, VarUint{1}, Status::executed, std::uint32_t{100}, VarUint{1}, VarUint{1},
                     VarUint{1}, Verbatim{type}, Signature{}.compact, std::uint8_t{0}, Blob{}, Blob{}, VarUint{0});
        Reader in{bytes};
        BlockBatch batch;
        (void)BlockDecoder::split(in, batch);
        return BlockDecoder{}.transaction_root(Tree::legacy, batch.transactions);
    };
    EXPECT_EQ(root_with({std::byte{0x80}, std::byte{}}), root_with({std::byte{}}));
    EXPECT_NE(root_with({std::byte{1}}), root_with({std::byte{}}));
}

}  // namespace
}  // namespace oribi::chain
