#pragma once

// Spring's host functions are methods with the names of their imports. C++ cannot find a method from a string, so this
// list does. The adapter refuses to start unless it matches Oribi's own table, in names and in types.

// clang-format off
#define ORIBI_INDEX_FUNCTIONS(X, kind) \
    X(db_##kind##_end) X(db_##kind##_find_primary) X(db_##kind##_find_secondary) X(db_##kind##_lowerbound) \
    X(db_##kind##_next) X(db_##kind##_previous) X(db_##kind##_remove) X(db_##kind##_store) X(db_##kind##_update) \
    X(db_##kind##_upperbound)

#define ORIBI_SPRING_FUNCTIONS(X) \
    ORIBI_INDEX_FUNCTIONS(X, idx64) ORIBI_INDEX_FUNCTIONS(X, idx128) ORIBI_INDEX_FUNCTIONS(X, idx256) \
    ORIBI_INDEX_FUNCTIONS(X, idx_double) ORIBI_INDEX_FUNCTIONS(X, idx_long_double) \
    X(__addtf3) X(__ashlti3) X(__ashrti3) X(__cmptf2) X(__divtf3) X(__divti3) X(__eqtf2) X(__extenddftf2) \
    X(__extendsftf2) X(__fixdfti) X(__fixsfti) X(__fixtfdi) X(__fixtfsi) X(__fixtfti) X(__fixunsdfti) \
    X(__fixunssfti) X(__fixunstfdi) X(__fixunstfsi) X(__fixunstfti) X(__floatditf) X(__floatsidf) X(__floatsitf) \
    X(__floattidf) X(__floatunditf) X(__floatunsitf) X(__floatuntidf) X(__getf2) X(__gttf2) X(__letf2) X(__lshlti3) \
    X(__lshrti3) X(__lttf2) X(__modti3) X(__multf3) X(__multi3) X(__negtf2) X(__netf2) X(__subtf3) X(__trunctfdf2) \
    X(__trunctfsf2) X(__udivti3) X(__umodti3) X(__unordtf2) X(abort) X(action_data_size) X(activate_feature) \
    X(alt_bn128_add) X(alt_bn128_mul) X(alt_bn128_pair) X(assert_recover_key) X(assert_ripemd160) X(assert_sha1) \
    X(assert_sha256) X(assert_sha512) X(blake2_f) X(bls_fp_exp) X(bls_fp_mod) X(bls_fp_mul) X(bls_g1_add) \
    X(bls_g1_map) X(bls_g1_weighted_sum) X(bls_g2_add) X(bls_g2_map) X(bls_g2_weighted_sum) X(bls_pairing) \
    X(cancel_deferred) X(check_permission_authorization) X(check_transaction_authorization) X(current_receiver) \
    X(current_time) X(db_end_i64) X(db_find_i64) X(db_get_i64) X(db_lowerbound_i64) X(db_next_i64) \
    X(db_previous_i64) X(db_remove_i64) X(db_store_i64) X(db_update_i64) X(db_upperbound_i64) X(eosio_assert) \
    X(eosio_assert_code) X(eosio_assert_message) X(eosio_exit) X(expiration) X(get_account_creation_time) \
    X(get_action) X(get_active_producers) X(get_block_num) X(get_blockchain_parameters_packed) X(get_code_hash) \
    X(get_context_free_data) X(get_parameters_packed) X(get_permission_last_used) X(get_resource_limits) \
    X(get_sender) X(get_wasm_parameters_packed) X(has_auth) X(is_account) X(is_feature_activated) \
    X(is_feature_active) X(is_privileged) X(k1_recover) X(memcmp) X(memcpy) X(memmove) X(memset) X(mod_exp) \
    X(preactivate_feature) X(printdf) X(printhex) X(printi) X(printi128) X(printn) X(printqf) X(prints) X(prints_l) \
    X(printsf) X(printui) X(printui128) X(publication_time) X(read_action_data) X(read_transaction) X(recover_key) \
    X(require_auth) X(require_auth2) X(require_recipient) X(ripemd160) X(send_context_free_inline) X(send_deferred) \
    X(send_inline) X(set_action_return_value) X(set_blockchain_parameters_packed) X(set_finalizers) \
    X(set_parameters_packed) X(set_privileged) X(set_proposed_producers) X(set_proposed_producers_ex) \
    X(set_resource_limits) X(set_wasm_parameters_packed) X(sha1) X(sha256) X(sha3) X(sha512) X(tapos_block_num) \
    X(tapos_block_prefix) X(transaction_size)
// clang-format on
