#include "tests/support/wat.hpp"
#include "tests/tools/replay/local_chain.hpp"

namespace oribi::replay {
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
        EXPECT_EQ(log.details.at(0).console, to_string(account));
        EXPECT_EQ(contracts.size(), 2U);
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
}  // namespace oribi::replay
