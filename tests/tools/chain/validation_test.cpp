// Each block here is one that Spring recorded, changed so that it breaks one rule.

#include "executor/antelope/crypto/bls12_381.hpp"
#include "tests/tools/chain/recorded.hpp"
#include "tools/chain/block_runner.hpp"
#include "tools/chain/blocks/block_log.hpp"
#include "tools/chain/blocks/signing.hpp"
#include "tools/chain/snapshot/snapshot.hpp"

namespace oribi::chain {
namespace {

using namespace test;
using crypto::bls12_381::Group;
using crypto::bls12_381::Points;

void set_extension(std::vector<Extension>& extensions, auto id, Blob data) {
    const auto number = static_cast<std::uint16_t>(id);
    std::erase_if(extensions, [&](const Extension& extension) { return extension.id == number; });
    extensions.push_back({number, std::move(data)});
    std::ranges::sort(extensions, {}, &Extension::id);
}

class validation : public testing::Test {
protected:
    /// Goes to the first block after a snapshot that has a client's transaction.
    void start_after(std::uint32_t snapshot) {
        chain = load_snapshot(history_snapshot(snapshot));
        runner.emplace(chain->state, chain->head, contracts, Validation::everything);
        for (BlockReader reader{blocks, snapshot + 1};; runner->apply(block(), batch.transactions, log)) {
            reader.read(batch, reader.position.block);
            if (!batch.transactions.empty() && batch.transactions[0].packed) return;
        }
    }

    Block& block() { return batch.blocks.at(0); }

    /// What is wrong with the block once it is changed, by its header and what vouches for it.
    std::string fault(const std::function<void(Block&)>& change, Validation level = Validation::everything) try {
        Block changed = block();
        change(changed);
        check_header(chain->head, chain->state.features, changed);
        const Digest finality = chain->head.savanna ? chain->head.savanna->record().digest : Digest{};
        if (const auto endorsement = Endorsement::of(changed, chain->head, finality, level))
            endorsement->verify(changed);
        return "";
    } catch (const std::runtime_error& error) {
        return error.what();
    }

    std::string transaction_fault(const std::function<void(TransactionReceipt&)>& change) {
        std::vector<TransactionReceipt> receipts = batch.transactions;
        change(receipts[0]);
        const HeaderState head = chain->head;
        const Session undone{chain->state};
        std::string found;
        try {
            runner->apply(block(), receipts, log);
        } catch (const Divergence& divergence) {
            found = divergence.what();
        }
        runner->rewind(head);
        return found;
    }

    Engine engine{{.strategy = Strategy::interpreter}};
    Contracts contracts{engine};
    BlockLog blocks{recorded_history};
    std::unique_ptr<ChainState> chain;
    std::optional<BlockRunner> runner;
    BlockBatch batch;
    ReceiptLog log;
};

TEST_F(validation, the_rules_of_a_header_in_either_era) {
    for (const std::uint32_t snapshot : {110, 1040}) {
        start_after(snapshot);
        chain->state.features.add(Feature::wtmsig_block_signatures);
        EXPECT_EQ(fault([](Block&) {}), "");
        EXPECT_THAT(fault([](Block& b) { b.header.producer = "nobody"_n; }), HasSubstr("it is the turn of"));
        EXPECT_THAT(fault([](Block& b) { b.header.new_producers.emplace(); }), HasSubstr("in the form from before"));
        EXPECT_THAT(fault([](Block& b) { b.header.extensions.push_back({3}); }), HasSubstr("extension 3 is unknown"));
        EXPECT_THAT(fault([](Block& b) { b.extensions = {{1}}; }), HasSubstr("extension 1 is unknown"));
        EXPECT_THAT(fault([](Block& b) { b.extensions = {{2}, {2}}; }), HasSubstr("repeated"));
        EXPECT_THAT(fault([](Block& b) { b.header.extensions = {{2}, {0}}; }), HasSubstr("out of order"));

        const auto forge = [](Block& b) { b.signature.compact.back() ^= std::byte{1}; };
        EXPECT_THAT(fault(forge, Validation::signed_blocks), HasSubstr("not its producer's"));
        EXPECT_EQ(fault(forge, Validation::unsigned_blocks), "");
        EXPECT_THAT(fault([](Block& b) { b.signature.compact[33] |= std::byte{0x80}; }), HasSubstr("not canonical"));
        EXPECT_THAT(fault([](Block& b) {
                        set_extension(b.extensions, BlockExtension::signatures, to_bytes(std::vector(9, b.signature)));
                    }),
                    HasSubstr("more signatures than"));
    }
}

TEST_F(validation, the_rules_of_a_header_before_savanna) {
    start_after(110);
    EXPECT_THAT(fault([](Block& b) { ++b.header.confirmed; }), HasSubstr("confirms a block twice"));
    EXPECT_THAT(fault([](Block& b) { b.extensions = {{3}}; }), HasSubstr("a certificate before Savanna"));
    EXPECT_THAT(fault([](Block& b) {
                    set_extension(b.header.extensions, HeaderExtension::finality,
                                  to_bytes(b.header.number(), true, false, false));
                }),
                HasSubstr("claims a quorum during the transition"));

    chain->state.features.add(Feature::wtmsig_block_signatures);
    // The same signature must now make up more weight, and may not count twice for that.
    for (Producer& producer : chain->head.legacy->active.producers) {
        producer.authority.keys.push_back({{}, 1});
        producer.authority.threshold = 100;
    }
    EXPECT_THAT(fault([](Block&) {}), HasSubstr("too few"));
    const auto sign_twice = [](Block& b) { b.extensions = {{2, to_bytes(std::vector{b.signature})}}; };
    EXPECT_THAT(fault(sign_twice), HasSubstr("signed twice"));
    chain->state.features = {};
    EXPECT_THAT(fault(sign_twice), HasSubstr("need WTMSIG_BLOCK_SIGNATURES"));
}

TEST_F(validation, the_rules_of_a_transaction) {
    start_after(110);
    using Receipt = TransactionReceipt;
    EXPECT_EQ(transaction_fault([](Receipt&) {}), "");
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
}

/// No recorded chain has weak votes or finality that stalls, so this signs for finalizers whose secrets are 1, 2 and
/// on.
class certificate : public validation {
protected:
    certificate() {
        start_after(1040);
        parent().active_finalizers = policy(parent().active_finalizers->generation, {1, 2, 3, 4});
        parent().pending_finalizers.reset();
    }

    SavannaState& parent() { return *chain->head.savanna; }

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

    /// Of the parent. Each letter is a finalizer's: `s` votes strongly, `w` weakly, and `b` in both ways.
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
            const Blob message = to_bytes(parent().record().digest, Verbatim{std::as_bytes(std::span{suffix})});
            EXPECT_TRUE(Points<Group::g2>::add(Blob{made.signature}, times<Group::g2>(hash_to_g2(message), sum),
                                               made.signature));
        };
        add('s', made.strong, "");
        add('w', made.weak, "WEAK");
        return made;
    }

    /// The block's id stays as it was, so that its producer's signature does too.
    std::string claim_fault(std::uint32_t claimed, bool strong, const std::optional<QuorumCertificate>& proof,
                            Validation level = Validation::everything) {
        return fault(
            [&](Block& b) {
                set_extension(b.header.extensions, HeaderExtension::finality, to_bytes(claimed, strong, false, false));
                std::erase_if(b.extensions, [](const Extension& extension) { return extension.id == 3; });
                if (proof) set_extension(b.extensions, BlockExtension::quorum_certificate, to_bytes(*proof));
            },
            level);
    }

    std::string votes_fault(bool strong, const Votes& active, const std::optional<Votes>& pending = {}) {
        return claim_fault(chain->block(), strong, {{chain->block(), active, pending}});
    }
};

TEST_F(certificate, needs_a_quorum_of_strong_or_of_any_votes) {
    EXPECT_EQ(votes_fault(true, votes("s.ss")), "");
    EXPECT_EQ(votes_fault(false, votes("sw.w")), "");
    EXPECT_EQ(votes_fault(false, votes("www.")), "");
    EXPECT_THAT(votes_fault(true, votes("s..s")), HasSubstr("a quorum is 3"));
    EXPECT_THAT(votes_fault(false, votes("s..w")), HasSubstr("a quorum is 3"));
    EXPECT_THAT(votes_fault(false, votes("sb..")), HasSubstr("both weakly and strongly"));
    EXPECT_THAT(votes_fault(true, votes("....")), HasSubstr("no votes"));
    EXPECT_THAT(votes_fault(true, votes("sss")), HasSubstr("is for 3 finalizers"));
    EXPECT_THAT(votes_fault(true, votes("sssw")), HasSubstr("not as strong or as weak"));
    EXPECT_THAT(votes_fault(false, votes("ssss")), HasSubstr("not as strong or as weak"));
}

TEST_F(certificate, has_the_signatures_of_exactly_its_voters) {
    for (const char* letters : {"ss.w", "sww.", "sss."}) {
        Votes forged = votes("ssw.");
        forged.signature = votes(letters).signature;
        EXPECT_THAT(votes_fault(false, forged), HasSubstr("signature of its certificate is wrong"));
        EXPECT_EQ(claim_fault(chain->block(), false, {{chain->block(), forged}}, Validation::signed_blocks), "");
    }
    Votes damaged = votes("ssss");
    damaged.signature[0] ^= std::byte{1};
    EXPECT_THAT(votes_fault(true, damaged), HasSubstr("signature of its certificate is wrong"));
}

TEST_F(certificate, of_a_pending_policy_agrees_with_the_active_one) {
    EXPECT_THAT(votes_fault(true, votes("ssss"), votes("ssss")), HasSubstr("votes of a pending policy"));
    parent().pending_finalizers = {chain->block(), policy(99, {4, 5, 6, 7})};
    EXPECT_EQ(votes_fault(true, votes(".sss"), votes("sss.", 4)), "");
    EXPECT_EQ(votes_fault(false, votes("sss."), votes(".ssw", 4)), "");
    EXPECT_THAT(votes_fault(true, votes("ssss")), HasSubstr("votes of a pending policy"));
    EXPECT_THAT(votes_fault(true, votes("ssss"), votes(".sss", 4)), HasSubstr("votes differently"));
    EXPECT_THAT(votes_fault(true, votes("ssss"), votes("ss..", 4)), HasSubstr("a quorum is 3"));
}

TEST_F(certificate, comes_with_each_new_claim_and_with_no_other) {
    const std::uint32_t head = chain->block(), claimed = parent().claimed();
    ASSERT_TRUE(parent().links.back().strong);
    EXPECT_EQ(claim_fault(claimed, true, {}), "");
    EXPECT_THAT(claim_fault(claimed, true, {{claimed, votes("ssss")}}), HasSubstr("its claim is not new"));
    EXPECT_THAT(claim_fault(head, true, {}), HasSubstr("no certificate"));
    EXPECT_EQ(claim_fault(head, true, {}, Validation::unsigned_blocks), "");
    EXPECT_THAT(claim_fault(head, true, {{claimed, votes("ssss")}}), HasSubstr("for another block"));
    for (const auto& [target, strong] : {std::pair{claimed, false}, {claimed - 1, true}, {head + 1, true}})
        EXPECT_THAT(claim_fault(target, strong, {}), HasSubstr("claims a block that it cannot"));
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
