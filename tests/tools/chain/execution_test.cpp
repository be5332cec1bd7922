#include "tests/support/wat.hpp"
#include "tests/tools/chain/local_chain.hpp"

namespace oribi::chain {
namespace {

constexpr std::string_view invalid = "action_validate_exception";

struct native_actions : LocalChain {};

TEST_F(native_actions, newaccount_checks_the_name_and_the_authorities) {
    const auto create = [&](Name name, const Authority& active) {
        return native("newaccount"_n, alice, NewAccount{alice.actor, name, by_key(1), active});
    };
    EXPECT_EQ(create("bob"_n, by_key(1)), "account_name_exists_exception");
    EXPECT_EQ(create("eosio.x"_n, by_key(1)), invalid);
    EXPECT_EQ(create("aaaaaaaaaaaaa"_n, by_key(1)), invalid);
    EXPECT_EQ(create("carol"_n, {.threshold = 2, .keys = {{key(1), 1}}}), invalid);
    EXPECT_EQ(create("carol"_n, {.threshold = 1, .keys = {{key(2), 1}, {key(1), 1}}}), invalid);
    EXPECT_EQ(create("carol"_n, {.threshold = 1, .accounts = {{{"bob"_n, "none"_n}, 1}}}), invalid);
    EXPECT_EQ(create("carol"_n, {.threshold = 1, .keys = {{{.type = KeyType::webauthn, .host = "a"}, 1}}}),
              "unactivated_key_type");
    EXPECT_EQ(create("carol"_n, {.threshold = 1, .accounts = {{{"carol"_n, owner_permission}, 1}}}), "ok");
    EXPECT_EQ(state.account("carol"_n).ram_usage, 2048U + 288 + 50 + 288 + 32);
}

TEST_F(native_actions, a_permission_stays_while_it_has_children_or_links) {
    const PermissionLevel parent{alice.actor, "parent"_n};
    const PermissionLevel child{alice.actor, "child"_n};
    const LinkKey link{alice.actor, bob.actor, "go"_n};
    const std::uint64_t ram = state.account(alice.actor).ram_usage;
    EXPECT_EQ(permit(parent, active_permission, by_key(2)), "ok");
    EXPECT_EQ(permit(child, parent.permission, by_key(3)), "ok");
    EXPECT_EQ(permit(child, active_permission, by_key(3)), invalid);
    EXPECT_EQ(native("linkauth"_n, alice, LinkAuth{link, child.permission}), "ok");
    EXPECT_EQ(native("deleteauth"_n, alice, parent), invalid);
    EXPECT_EQ(native("deleteauth"_n, alice, child), invalid);
    EXPECT_EQ(native("unlinkauth"_n, alice, link), "ok");
    EXPECT_EQ(native("deleteauth"_n, alice, child), "ok");
    EXPECT_EQ(native("deleteauth"_n, alice, parent), "ok");
    EXPECT_EQ(state.account(alice.actor).ram_usage, ram);
}

TEST_F(native_actions, a_link_could_once_name_the_permission_of_anyone) {
    EXPECT_EQ(native("linkauth"_n, alice, LinkAuth{{alice.actor, bob.actor, "a"_n}, major_permission}), "ok");
    activate(Feature::only_link_to_existing_permission);
    EXPECT_EQ(native("linkauth"_n, alice, LinkAuth{{alice.actor, bob.actor, "b"_n}, major_permission}),
              "permission_query_exception");
}

TEST_F(native_actions, a_declared_permission_must_reach_the_linked_one) {
    const PermissionLevel lesser{alice.actor, "lesser"_n};
    EXPECT_EQ(permit(lesser, active_permission, by_key(2)), "ok");
    EXPECT_EQ(push(bob.actor, "go"_n, lesser), "irrelevant_auth_exception");
    EXPECT_EQ(native("linkauth"_n, alice, LinkAuth{{alice.actor, bob.actor, Name{}}, lesser.permission}), "ok");
    EXPECT_EQ(push(bob.actor, "go"_n, lesser), "ok");
    EXPECT_EQ(native("updateauth"_n, alice, UpdateAuth{alice.actor, owner_permission, Name{}, by_key(2)}),
              "irrelevant_auth_exception");
    const LinkAuth like_native{{alice.actor, bob.actor, "linkauth"_n}, lesser.permission};
    EXPECT_EQ(native("linkauth"_n, alice, like_native), invalid);
    activate(Feature::fix_linkauth_restriction);
    EXPECT_EQ(native("linkauth"_n, alice, like_native), "ok");
}

TEST_F(native_actions, only_an_authorizer_can_cancel_a_delayed_transaction) {
    const std::uint64_t ram = state.account(alice.actor).ram_usage;
    EXPECT_EQ(push(bob.actor, "go"_n, alice, {}, 5), "ok");
    const Digest id = last_id;
    EXPECT_EQ(state.account(alice.actor).ram_usage, ram + 272 + state.find_deferred(id)->packed.size());
    EXPECT_EQ(native("canceldelay"_n, bob, CancelDelay{bob, id}), invalid);
    EXPECT_EQ(native("canceldelay"_n, alice, CancelDelay{alice, id}), "ok");
    EXPECT_EQ(native("canceldelay"_n, alice, CancelDelay{alice, id}), "tx_not_found");
    EXPECT_EQ(state.account(alice.actor).ram_usage, ram);
}

TEST_F(native_actions, code_that_was_dropped_from_memory_is_loaded_again) {
    std::vector<Name> accounts{alice.actor, bob.actor, system_account};
    for (const Name account : accounts) {
        const Blob wasm = test::wat(concat(R"((module (import "env" "printn" (func $printn (param i64)))
            (func (export "apply") (param i64 i64 i64) (call $printn (i64.const )",
                                           static_cast<std::uint64_t>(account), "))))"));
        EXPECT_EQ(native("setcode"_n, {account, active_permission}, SetCode{.account = account, .code = wasm}), "ok");
        EXPECT_EQ(native("setcode"_n, {account, active_permission}, SetCode{.account = account, .code = wasm}),
                  "set_exact_code");
    }
    for (const Name account : accounts) {
        EXPECT_EQ(push(account, "go"_n, alice), "ok");
        const std::string name = to_string(account);
        EXPECT_EQ(to_hex(log.actions.at(0).console), to_hex(std::as_bytes(std::span{name})));
        EXPECT_EQ(contracts.size(), 2U);
    }
}

TEST_F(native_actions, a_webauthn_key_is_billed_with_the_length_of_its_content) {
    // The content is 35 bytes and the host, and its length takes a second byte from 128 on.
    const auto billed = [](std::size_t host) {
        return permission_bytes({.keys = {{{.type = KeyType::webauthn, .host = std::string(host, 'a')}, 1}}}) - 288 -
               16;
    };
    EXPECT_EQ(billed(92), 1 + 1 + 127);
    EXPECT_EQ(billed(93), 1 + 2 + 128);
}

TEST_F(native_actions, the_list_of_allowed_imports_decides_what_setcode_takes) {
    const Blob wasm = test::wat(R"((import "env" "verify_rsa_sha256_sig"
        (func (param i32 i32 i32 i32 i32 i32 i32 i32) (result i32))) (func (export "apply") (param i64 i64 i64)))");
    EXPECT_THROW(admit(wasm, state.features), Error);
    EXPECT_EQ(native("setcode"_n, alice, SetCode{.account = alice.actor, .code = wasm}), "wasm_serialization_error");
    state.allow_imports(Network::wax);
    EXPECT_EQ(native("setcode"_n, alice, SetCode{.account = alice.actor, .code = wasm}), "ok");
}

TEST(genesis, wax_is_known_by_its_chain_id) {
    Genesis wax{
        .time = 1'559'736'000 * one_second,
        .config = {.max_block_cpu_usage = 500'000, .target_block_cpu_usage_pct = 2000, .max_inline_action_size = 4096}};
    ASSERT_TRUE(parse_hex("03f70a210df89c9cace4b8e3ec7743ab90ed8cce152a39a306536de6691c6be947", wax.key.point));
    for (const bool is_wax : {true, false}) {
        State state;
        initialize(state, wax);
        EXPECT_EQ(state.whitelist.size(), is_wax ? 169U : 168U);
        EXPECT_TRUE(std::ranges::is_sorted(state.whitelist));
        wax.time += one_second;
    }
}

struct metering : LocalChain {
    bool onblock_runs() {
        log.clear();
        runner.apply_onblock({}, log);
        return !log.transactions.empty();
    }
};

TEST_F(metering, onblock_fails_when_the_stake_of_eosio_is_used_up) {
    // A share of 250 us in the window.
    state.account(system_account).limits.cpu_weight = 250;
    state.usage.total_cpu_weight = state.usage.virtual_cpu_limit * state.usage_config.account_cpu_window;
    EXPECT_TRUE(onblock_runs());
    EXPECT_TRUE(onblock_runs());
    EXPECT_FALSE(onblock_runs());
    EXPECT_EQ(state.usage.pending_cpu, 200U);
    runner.actions().block.slot += state.usage_config.account_cpu_window;
    EXPECT_TRUE(onblock_runs());
}

TEST_F(metering, a_hard_failure_that_is_billed_over_its_limit_costs_only_the_block) {
    const std::uint64_t limit = state.parameters.config.max_transaction_cpu_usage;
    for (const std::uint64_t cpu : {limit + 1, limit}) {
        // It fails, as there is nothing to unlink.
        state.add_link({alice.actor, bob.actor}, active_permission);
        ASSERT_EQ(push(system_account, "unlinkauth"_n, alice, to_bytes(LinkKey{alice.actor, bob.actor}), 1), "ok");
        state.links.clear();
        runner.actions().block.slot += 2;
        state.usage.pending_cpu = 0;
        EXPECT_EQ(runner.apply_deferred(last_id, cpu, log).status, Status::hard_fail);
        EXPECT_EQ(state.usage.pending_cpu, cpu);
        EXPECT_EQ(state.account(alice.actor).cpu_usage.consumed, cpu == limit ? cpu : 0);
    }
}

struct authority : LocalChain {
    bool satisfied(const Credentials& credentials) { return runner.actions().satisfies(credentials, alice); }
};

TEST_F(authority, the_heaviest_entries_count_first_and_a_spare_key_fails) {
    ASSERT_EQ(permit(alice, owner_permission,
                     {.threshold = 2, .keys = {{key(2), 1}, {key(3), 2}}, .accounts = {{bob, 1}}, .waits = {{60, 1}}}),
              "ok");
    EXPECT_TRUE(satisfied({.keys = {key(3)}}));
    EXPECT_FALSE(satisfied({.keys = {key(2), key(3)}}));
    EXPECT_TRUE(satisfied({.keys = {key(1), key(2)}}));
    EXPECT_FALSE(satisfied({.keys = {key(2)}, .delay = 60 * one_second - 1}));
    EXPECT_TRUE(satisfied({.keys = {key(2)}, .delay = 60 * one_second}));
    EXPECT_FALSE(satisfied({.keys = {key(1), key(2)}, .delay = 60 * one_second}));
    EXPECT_TRUE(satisfied({.keys = {key(2)}, .permissions = {{bob.actor, Name{}}}}));
}

TEST_F(authority, a_cycle_ends_and_depth_is_limited) {
    ASSERT_EQ(permit(alice, owner_permission, {.threshold = 1, .accounts = {{bob, 1}}}), "ok");
    ASSERT_EQ(permit(bob, owner_permission, {.threshold = 1, .keys = {{key(4), 1}}, .accounts = {{alice, 2}}}), "ok");
    EXPECT_FALSE(satisfied({}));
    EXPECT_TRUE(satisfied({.keys = {key(4)}}));
    state.parameters.config.max_authority_depth = 1;
    EXPECT_FALSE(satisfied({.keys = {key(4)}}));
}

TEST_F(authority, a_missing_permission_in_a_transaction_is_a_failure_and_no_answer) {
    const PermissionLevel missing{alice.actor, "none"_n};
    const Blob action = to_bytes(Action{bob.actor, "go"_n, {&missing, 1}, {}});
    EXPECT_THROW((void)runner.actions().authorizes({}, {action, 1}), Error);
}

TEST(merkle, a_frontier_has_the_root_of_the_whole_tree) {
    MerkleFrontier<Tree::legacy> legacy;
    MerkleFrontier<Tree::savanna> savanna;
    Sha256Batch batch;
    for (std::vector<Digest> leaves; leaves.size() < 70;) {
        std::vector<Digest> copy = leaves;
        EXPECT_EQ(legacy.root(), merkle_root(Tree::legacy, copy, batch));
        EXPECT_EQ(savanna.root(), merkle_root(Tree::savanna, copy = leaves, batch));
        legacy.append(leaves.emplace_back(hash_of(leaves.size())));
        savanna.append(leaves.back());
    }
}

}  // namespace
}  // namespace oribi::chain
