#include "executor/antelope/producer_format.hpp"
#include "tests/executor/antelope/mock_chain.hpp"

#include <gmock/gmock.h>

namespace oribi::test {
namespace {

using namespace antelope;
using namespace antelope::mock;

using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::string_view trap = "wasm_execution_error";

ORIBI_HOST_SUITE(host);

TEST_P(host, an_empty_span_may_start_at_the_end_of_memory_but_not_past_it) {
    EXPECT_EQ(run("(call $prints_l #65536 #0) (call $printhex #65535 #1)"), "00");
    EXPECT_EQ(run("(call $prints_l #65537 #0)"), trap);
    EXPECT_EQ(run("(call $prints_l #65535 #2)"), trap);
    EXPECT_EQ(run("(call $prints_l #16 #-8)"), trap);
}

TEST_P(host, a_pointer_may_be_misaligned_but_not_null) {
    EXPECT_EQ(run("(call $printui128 #17)", from_hex("ff05")), "5");
    EXPECT_EQ(run("(call $printui128 #0)"), trap);
    EXPECT_EQ(run("(call $printui128 #65521)"), trap);
}

TEST_P(host, a_passing_assert_still_checks_its_message) {
    EXPECT_EQ(run("(call $eosio_assert #1 #65535)"), "");
    EXPECT_EQ(run("(i32.store8 #65535 #1) (call $eosio_assert #1 #65535)"), trap);
    EXPECT_EQ(run("(call $eosio_assert_message #1 #65535 #2)"), trap);
}

TEST_P(host, failed_asserts_have_their_names) {
    EXPECT_EQ(run("(call $eosio_assert #0 #16)", "overdrawn"), "eosio_assert_message_exception");
    EXPECT_THAT(message, HasSubstr("overdrawn"));
    EXPECT_EQ(run("(call $eosio_assert_code #0 #9999999999999999999L)"), "eosio_assert_code_exception");
    EXPECT_EQ(run("(call $eosio_assert_code #0 #10000000000000000000L)"), "restricted_error_code_exception");
    EXPECT_EQ(run("(call $abort)"), "abort_called");
}

TEST_P(host, exit_ends_the_delivery_successfully) {
    EXPECT_EQ(run("(show #1) (call $eosio_exit #9) (unreachable)"), "1");
}

TEST_P(host, memcpy_refuses_overlap_and_memmove_does_not) {
    EXPECT_EQ(run("(show (call $memcpy #18 #16 #2)) (call $prints #16)", "abcd"), "18 abab");
    EXPECT_EQ(run("(drop (call $memcpy #18 #16 #3))"), "overlapping_memory_error");
    EXPECT_EQ(run("(show (call $memcpy #16 #16 #0))"), "16");
    EXPECT_EQ(run("(drop (call $memmove #17 #16 #3)) (call $prints #16)", "abcd"), "aabc");
}

TEST_P(host, a_long_move_keeps_its_bytes_in_both_directions) {
    // Each word holds its address. Moving 200,000 bytes up and back must restore them, as a copy made before shows.
    EXPECT_EQ(run(R"((local i32) (drop (memory.grow #8))
                     (loop (i32.store offset=1000 (local.get 3) (local.get 3))
                           (br_if 0 (i32.lt_u (local.tee 3 (i32.add (local.get 3) #4)) #200000)))
                     (drop (call $memcpy #300000 #1000 #200000))
                     (drop (call $memmove #1003 #1000 #200000)) (show (call $memcmp #1003 #300000 #200000))
                     (drop (call $memmove #1000 #1003 #200000)) (show (call $memcmp #1000 #300000 #200000))
                     (drop (call $memset #200999 #1 #70000)) (show (call $memcmp #1000 #300000 #200000))
                     (show (i32.load #270996)))"),
              "0 0 1 65793");
}

TEST_P(host, a_deadline_ends_a_loop_of_long_calls) {
    for (const char* call : {"(drop (call $memmove #1 #0 #4000000))", "(call $sha512 #0 #4000000 #16)",
                             "(drop (call $db_find_i64 %self %a %t #1L))"}) {
        delivery.deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds{20};
        EXPECT_EQ(run(concat("(drop (memory.grow #64)) (loop ", call, " (br 0))")), "deadline_exception") << call;
    }
}

TEST_P(host, a_destination_must_exist_even_for_no_bytes) {
    EXPECT_EQ(run("(show (call $memcpy #16 #65536 #0))"), "16");
    EXPECT_EQ(run("(drop (call $memcpy #65536 #16 #0))"), trap);
    EXPECT_EQ(run("(drop (call $memset #65536 #0 #0))"), trap);
}

TEST_P(host, memcmp_is_unsigned_and_gives_only_a_sign) {
    EXPECT_EQ(run("(show (call $memcmp #16 #17 #1)) (show (call $memcmp #17 #16 #1)) (show (call $memcmp #16 #16 #2))",
                  from_hex("01f0")),
              "-1 1 0");
}

TEST_P(host, a_short_read_returns_the_amount_copied) {
    const Blob data = from_hex("010203");
    delivery.action.data = data;
    EXPECT_EQ(
        run("(show (call $read_action_data #16 #0)) (show (call $read_action_data #16 #2)) (call $printhex #16 #3)"),
        "3 2 010200");
}

TEST_P(host, authorization_searches_the_declared_list) {
    EXPECT_EQ(run("(call $require_auth2 %alice %active) (show (call $has_auth %alice)) (show (call $has_auth %bob))"),
              "1 0");
    EXPECT_EQ(run("(call $require_auth %bob)"), "missing_auth_exception");
    EXPECT_EQ(run("(call $require_auth2 %alice %owner)"), "missing_auth_exception");
}

TEST_P(host, the_class_is_tested_after_the_pointers) {
    EXPECT_EQ(run("(drop (call $is_privileged %bob))"), "unaccessible_api");
    EXPECT_EQ(run("(drop (call $get_context_free_data #0 #16 #0))"), "unaccessible_api");
    EXPECT_EQ(run("(call $preactivate_feature #0)"), trap);
    delivery.context_free = delivery.privileged = true;
    chain.free_data = from_hex("aabb");
    EXPECT_EQ(run("(drop (call $current_time))"), "unaccessible_api");
    EXPECT_EQ(run("(drop (call $is_privileged %bob))"), "unaccessible_api");
    EXPECT_EQ(run("(show (call $get_context_free_data #0 #16 #0)) (show (call $get_context_free_data #1 #16 #0))"),
              "2 -1");
}

TEST_P(host, an_inline_action_is_checked_before_the_chain_sees_it) {
    const Blob payload = from_hex("07");
    const auto send = [&](std::string_view function, Name account, PermissionLevel level) {
        return run(concat("(call $", function, " #16 #35)"), to_bytes(Action{account, "go"_n, {&level, 1}, payload}));
    };
    EXPECT_EQ(send("send_inline", "bob"_n, authorizer), "");
    EXPECT_EQ(send("send_inline", "nobody"_n, authorizer), "action_validate_exception");
    EXPECT_EQ(send("send_inline", "bob"_n, {"alice"_n, "none"_n}), "action_validate_exception");
    EXPECT_EQ(send("send_context_free_inline", "bob"_n, authorizer), "action_validate_exception");
    EXPECT_EQ(run("(call $send_inline #16 #17)"), "out_of_range_exception");
    chain.configured.config.max_inline_action_size = 35;
    EXPECT_EQ(send("send_inline", "bob"_n, authorizer), "inline_action_too_big");
    EXPECT_THAT(chain.calls, ElementsAre("inline bob go 07"));
}

TEST_P(host, a_return_value_has_a_limit) {
    chain.configured.max_action_return_value_size = 2;
    EXPECT_EQ(run("(call $set_action_return_value #16 #2) (call $require_recipient %bob)", "ab"), "");
    EXPECT_EQ(run("(call $set_action_return_value #16 #3)"), "action_return_value_exception");
    EXPECT_THAT(chain.calls, ElementsAre("return 6162", "notify bob"));
}

TEST_P(host, get_action_writes_all_or_nothing) {
    const Blob action = to_bytes(Action{Name{1}, Name{2}, {}, {}});
    chain.transaction = serialize({.expiration = 60, .ref_block_num = 7, .actions = {action, 1}});
    EXPECT_EQ(run("(show (call $expiration)) (show (call $tapos_block_num)) (show (call $get_action #0 #0 #16 #0))"),
              "60 7 -1");
    EXPECT_EQ(run("(show (call $get_action #1 #0 #16 #17)) (call $printhex #16 #1)"), "18 00");
    EXPECT_EQ(run("(show (call $get_action #1 #0 #16 #18)) (call $printhex #16 #1)"), "18 01");
    EXPECT_EQ(run("(drop (call $get_action #2 #0 #16 #0))"), "action_not_found_exception");
}

TEST_P(host, questions_about_accounts) {
    EXPECT_EQ(run("(show64 (call $get_account_creation_time %alice)) (show (call $is_account %nobody))"
                  "(show (call $get_code_hash %nobody #0 #16 #43))"),
              "123 0 43");
    EXPECT_EQ(run("(drop (call $get_account_creation_time %nobody))"), "action_validate_exception");
    EXPECT_EQ(run("(drop (call $get_permission_last_used %alice %none))"), "permission_query_exception");
}

TEST_P(host, wide_integers_wrap_and_shifts_saturate) {
    const auto result = [&](std::string_view call) { return run(concat("(call ", call, ") (call $printi128 #16)")); };
    const std::string min = "-170141183460469231731687303715884105728";
    EXPECT_EQ(result("$__multi3 #16 #-3L #-1L #5L #0L"), "-15");
    EXPECT_EQ(result("$__divti3 #16 #0L #0x8000000000000000L #-1L #-1L"), min);
    EXPECT_EQ(result("$__modti3 #16 #-7L #-1L #2L #0L"), "-1");
    EXPECT_EQ(result("$__udivti3 #16 #1L #0L #0L #0L"), "arithmetic_exception");
    EXPECT_EQ(result("$__ashlti3 #16 #1L #0L #127"), min);
    EXPECT_EQ(result("$__lshrti3 #16 #-1L #-1L #128"), "0");
    EXPECT_EQ(result("$__ashrti3 #16 #-8L #-1L #129"), "-4");
}

TEST_P(host, hashes) {
    EXPECT_EQ(run("(call $sha256 #16 #3 #17) (call $printhex #17 #4)", "abc"), "ba7816bf");
    EXPECT_EQ(run("(call $sha512 #16 #3 #32) (call $assert_sha512 #16 #3 #32) (call $printhex #32 #4)", "abc"),
              "ddaf35a1");
    EXPECT_EQ(run("(call $assert_sha256 #16 #3 #32)"), "crypto_api_exception");
}

TEST_P(host, a_misaligned_output_is_written_last) {
    delivery.privileged = true;
    EXPECT_EQ(run("(call $set_resource_limits %bob #-1L #0L #0L) (call $get_resource_limits %bob #20 #16 #24) (call "
                  "$printhex #16 #16)"),
              "00000000ffffffffffffffff00000000");
    EXPECT_EQ(run("(call $set_resource_limits %bob #-2L #0L #0L)"), trap);
}

TEST_P(host, parameters_are_read_and_written_by_id) {
    delivery.privileged = true;
    EXPECT_EQ(run("(call $set_parameters_packed #16 #4)", from_hex("010f0900")), "");
    EXPECT_EQ(run("(show (call $get_parameters_packed #16 #3 #32 #9)) (call $printhex #32 #9)", from_hex("020f0a")),
              "9 020f09000a64000000");
    EXPECT_EQ(run("(drop (call $get_parameters_packed #16 #3 #32 #9))", from_hex("020f0f")), "config_parse_error");
    EXPECT_EQ(run("(drop (call $get_parameters_packed #16 #2 #32 #9))", from_hex("0111")), "unsupported_feature");
    EXPECT_EQ(run("(drop (call $get_parameters_packed #16 #2 #17 #9))"), "wasm_exception");
    EXPECT_EQ(run("(call $set_parameters_packed #16 #4)", from_hex("01100000")), "action_validate_exception");
    EXPECT_EQ(run("(show (call $get_blockchain_parameters_packed #16 #0)) (show (call "
                  "$get_blockchain_parameters_packed #16 #67))"),
              "68 0");
}

TEST_P(host, the_chain_sets_the_page_limit) {
    chain.configured.wasm.max_pages = 2;
    EXPECT_EQ(run("(show (memory.grow #1)) (show (memory.grow #1))"), "1 -1");
}

TEST_P(host, the_length_for_active_producers_counts_names_when_checked_and_bytes_when_copied) {
    chain.producers = {{Name{0x0101}}, {Name{0x0202}}};
    EXPECT_EQ(run("(show (call $get_active_producers #16 #0)) (show (call $get_active_producers #16 #9)) (call "
                  "$printhex #23 #3)"),
              "16 9 000200");
    EXPECT_EQ(run("(drop (call $get_active_producers #65528 #2))"), trap);
}

TEST_P(host, a_schedule_is_checked_before_it_is_proposed) {
    delivery.privileged = true;
    const KeyWeight key{{.point = {std::byte{2}}}, 1};
    const auto propose = [&](const std::vector<Producer>& producers) {
        return run("(show64 (call $set_proposed_producers_ex #1L #16 #999))", to_bytes(producers));
    };
    EXPECT_EQ(propose({{"bob"_n, {1, {key}}}}), "1");
    EXPECT_EQ(propose({{"bob"_n, {2, {key}}}}), trap);
    EXPECT_EQ(propose({{"bob"_n, {2, {key, key}}}}), trap);
    EXPECT_EQ(propose({{"nobody"_n, {1, {key}}}}), trap);
    EXPECT_EQ(propose({{"bob"_n, {1, {key}}}, {"bob"_n, {1, {key}}}}), trap);
    EXPECT_EQ(propose({}), "1");
    chain.active.add(Feature::disallow_empty_producer_schedule);
    EXPECT_EQ(propose({}), trap);
}

TEST_P(host, finalizers_need_a_majority_threshold) {
    delivery.privileged = true;
    const auto propose = [&](std::uint64_t threshold) {
        return run("(call $set_finalizers #0L #16 #999)", to_bytes(threshold, std::vector{Finalizer{"", 4, Blob(96)}}));
    };
    EXPECT_EQ(propose(2), trap);
    EXPECT_EQ(propose(5), trap);
    EXPECT_EQ(propose(3), "");
    EXPECT_THAT(chain.calls, ElementsAre("finalizers 3"));
}

TEST_P(host, credentials_are_sets) {
    EXPECT_EQ(run("(show (call $check_permission_authorization %alice %active #0 #0 #16 #33 #0L))",
                  to_bytes(std::vector{authorizer, authorizer})),
              "1");
    EXPECT_EQ(run("(drop (call $check_permission_authorization %alice %active #0 #0 #0 #0 #-1L))"),
              "action_validate_exception");
    EXPECT_EQ(run("(show (call $check_transaction_authorization #16 #99 #0 #0 #0 #0))", serialize({.delay_sec = 3})),
              "1");
}

TEST_P(host, a_disabled_deferred_transaction_must_still_decode) {
    const std::string both = "(call $send_deferred #16 %bob #16 #99 #0) (show (call $cancel_deferred #16))";
    EXPECT_EQ(run(both), "1");
    chain.active.add(Feature::disable_deferred_trxs_stage_1);
    EXPECT_EQ(run(both), "0");
    EXPECT_EQ(run("(call $send_deferred #16 %bob #16 #5 #0)"), "out_of_range_exception");
    EXPECT_THAT(chain.calls, ElementsAre("defer bob"));
}

ORIBI_HOST_SUITE(tables);

TEST_P(tables, rows_count_up_and_ends_count_down) {
    EXPECT_EQ(run(R"((show (call $db_find_i64 %self %a %t #1L))
                     (show (call $db_store_i64 %a %t %self #5L #16 #1))
                     (show (call $db_store_i64 %b %t %self #5L #16 #1))
                     (show (call $db_store_i64 %a %t %self #7L #16 #1))
                     (show (call $db_find_i64 %self %b %t #1L))
                     (show (call $db_next_i64 #0 #32)) (show64 (i64.load #32))
                     (show (call $db_next_i64 #2 #32))
                     (show (call $db_next_i64 #-9 #32))
                     (show (call $db_previous_i64 #-2 #32))
                     (show (call $db_previous_i64 #0 #32)))"),
              "-1 0 1 2 -3 2 7 -2 -1 2 -1");
}

TEST_P(tables, a_table_that_was_emptied_comes_back_as_a_new_one) {
    EXPECT_EQ(run(R"((call $db_remove_i64 (call $db_store_i64 %a %t %alice #5L #16 #3))
                     (show (call $db_end_i64 %self %a %t))
                     (show (call $db_store_i64 %a %t %self #5L #16 #0))
                     (show (call $db_end_i64 %self %a %t))
                     (show (call $db_previous_i64 #-2 #32)))"),
              "-1 1 -3 -1");
    EXPECT_THAT(chain.calls, ElementsAre("ram alice 112", "ram alice 115", "ram alice -115", "ram alice -112",
                                         "ram self 112", "ram self 112"));
}

TEST_P(tables, numbers_hold_among_many_rows) {
    EXPECT_EQ(run(R"((local i64)
                     (loop (drop (call $db_store_i64 %a %t %self (local.get 3) #16 #0))
                           (br_if 0 (i64.lt_u (local.tee 3 (i64.add (local.get 3) #1L)) #40L)))
                     (call $db_remove_i64 #3)
                     (show (call $db_lowerbound_i64 %self %a %t #3L))
                     (show (call $db_upperbound_i64 %self %a %t #30L))
                     (show (call $db_store_i64 %a %t %self #3L #16 #0)))"),
              "4 31 40");
}

TEST_P(tables, an_update_bills_the_difference_or_the_new_payer) {
    EXPECT_EQ(run(R"((drop (call $db_store_i64 %a %t %self #5L #16 #3))
                     (call $db_update_i64 #0 #0L #16 #3)
                     (call $db_update_i64 #0 #0L #16 #1)
                     (call $db_update_i64 #0 %alice #16 #2)
                     (show (call $db_get_i64 #0 #32 #9)) (call $prints #32))",
                  "abc"),
              "2 ab");
    EXPECT_THAT(chain.calls,
                ElementsAre("ram self 112", "ram self 115", "ram self -2", "ram self -113", "ram alice 114"));
}

TEST_P(tables, misuse_has_its_names) {
    EXPECT_EQ(run("(drop (call $db_store_i64 %a %t %bob #5L #16 #0))"), "missing_auth_exception");
    EXPECT_EQ(run("(drop (call $db_store_i64 %a %t %self #5L #16 #0)) (call $db_remove_i64 #1)"),
              "invalid_table_iterator");
    EXPECT_EQ(run("(drop (call $db_store_i64 %a %t %self #5L #16 #0))"), "std_exception");
    EXPECT_EQ(run("(drop (call $db_store_i64 %a %t #0L #5L #16 #0))"), "invalid_table_payer");
    EXPECT_EQ(run("(call $db_remove_i64 (call $db_end_i64 %self %a %t))"), "table_operation_not_permitted");
    EXPECT_EQ(run("(drop (call $db_previous_i64 #-2 #32))"), "invalid_table_iterator");
    delivery.receiver = "bob"_n;
    EXPECT_EQ(run("(call $db_remove_i64 (call $db_find_i64 %self %a %t #5L))"), "table_access_violation");
}

TEST_P(tables, float_keys_compare_by_value_and_keep_their_bits) {
    EXPECT_EQ(run(R"((f64.store #16 (f64.const -0))
                     (drop (call $db_idx_double_store %a %t %self #9L #16))
                     (show (call $db_idx_double_find_secondary %self %a %t #32 #48)) (show64 (i64.load #48))
                     (show (call $db_idx_double_lowerbound %self %a %t #32 #48)) (call $printhex #39 #1))"),
              "0 9 0 80");
    EXPECT_THAT(chain.calls, ElementsAre("ram self 112", "ram self 128"));
    EXPECT_EQ(run("(f64.store #16 (f64.const nan)) (drop (call $db_idx_double_store %a %t %self #1L #16))"),
              "transaction_exception");
    EXPECT_EQ(run("(drop (call $db_idx256_store %a %t %self #1L #16 #1))"), "db_api_exception");
}

}  // namespace
}  // namespace oribi::test
