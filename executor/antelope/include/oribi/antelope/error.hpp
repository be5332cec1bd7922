#pragma once

#include <oribi/value.hpp>

#include <memory>
#include <stdexcept>

namespace oribi::antelope {

/// The names and codes that Antelope nodes report, since clients match on them.
enum class ErrorCode : std::uint32_t {
    exception = 0,
    parse_error_exception = 4,
    bad_cast_exception = 7,
    out_of_range_exception = 8,
    assert_exception = 10,
    std_exception = 13,
    chain_type_exception = 3010000,
    name_type_exception = 3010001,
    transaction_type_exception = 3010006,
    block_id_type_exception = 3010008,
    packed_transaction_type_exception = 3010010,
    asset_type_exception = 3010011,
    symbol_type_exception = 3010014,
    unactivated_key_type = 3010015,
    unactivated_signature_type = 3010016,
    invalid_type_inside_abi = 3015004,
    duplicate_abi_type_def_exception = 3015005,
    duplicate_abi_struct_def_exception = 3015006,
    duplicate_abi_action_def_exception = 3015007,
    duplicate_abi_table_def_exception = 3015008,
    duplicate_abi_err_msg_def_exception = 3015009,
    abi_circular_def_exception = 3015012,
    unpack_exception = 3015013,
    pack_exception = 3015014,
    duplicate_abi_variant_def_exception = 3015015,
    unsupported_abi_version_exception = 3015016,
    duplicate_abi_action_results_def_exception = 3015017,
    transaction_exception = 3040000,
    tx_decompression_error = 3040001,
    tx_no_auths = 3040003,
    expired_tx_exception = 3040005,
    tx_exp_too_far_exception = 3040006,
    invalid_ref_block_exception = 3040007,
    tx_duplicate = 3040008,
    deferred_tx_duplicate = 3040009,
    cfa_inside_generated_tx = 3040010,
    tx_not_found = 3040011,
    too_many_tx_at_once = 3040012,
    invalid_transaction_extension = 3040015,
    ill_formed_deferred_transaction_generation_context = 3040016,
    action_validate_exception = 3050000,
    account_name_exists_exception = 3050001,
    eosio_assert_message_exception = 3050003,
    eosio_assert_code_exception = 3050004,
    action_not_found_exception = 3050005,
    unaccessible_api = 3050007,
    abort_called = 3050008,
    inline_action_too_big = 3050009,
    unauthorized_ram_usage_increase = 3050010,
    restricted_error_code_exception = 3050011,
    action_return_value_exception = 3050014,
    permission_query_exception = 3060001,
    account_query_exception = 3060002,
    contract_table_query_exception = 3060003,
    wasm_exception = 3070000,
    wasm_execution_error = 3070002,
    wasm_serialization_error = 3070003,
    overlapping_memory_error = 3070004,
    resource_exhausted_exception = 3080000,
    ram_usage_exceeded = 3080001,
    tx_net_usage_exceeded = 3080002,
    tx_cpu_usage_exceeded = 3080004,
    deadline_exception = 3080006,
    interrupt_exception = 3080011,
    tx_duplicate_sig = 3090001,
    tx_irrelevant_sig = 3090002,
    unsatisfied_authorization = 3090003,
    missing_auth_exception = 3090004,
    irrelevant_auth_exception = 3090005,
    invalid_permission = 3090007,
    unlinkable_min_permission_action = 3090008,
    unknown_block_exception = 3100002,
    subjective_block_production_exception = 3100006,
    unsupported_feature = 3100008,
    sig_variable_size_limit_exception = 3100011,
    invalid_table_payer = 3160001,
    table_access_violation = 3160002,
    invalid_table_iterator = 3160003,
    table_operation_not_permitted = 3160005,
    invalid_contract_vm_type = 3160006,
    invalid_contract_vm_version = 3160007,
    set_exact_code = 3160008,
    wasm_config_unknown_version = 3160015,
    config_parse_error = 3160016,
    snapshot_exists_exception = 3170008,
    invalid_protocol_features_to_activate = 3170010,
    invalid_http_request = 3200006,
    crypto_api_exception = 3230001,
    db_api_exception = 3230002,
    arithmetic_exception = 3230003,
    protocol_feature_exception = 3250000,
};

[[nodiscard]] ORIBI_API std::string_view to_string(ErrorCode code) noexcept;

/// A transaction fails. `what()` may hold text from the contract, which is not escaped.
class ORIBI_API Error : public std::runtime_error {
public:
    Error(ErrorCode code, const std::string& message) : runtime_error{message}, code_{code} {}
    explicit Error(Trap trap);

    [[nodiscard]] ErrorCode code() const noexcept { return code_; }
    [[nodiscard]] std::string_view name() const noexcept { return to_string(code_); }
    /// The trap behind this error, or null.
    [[nodiscard]] const Trap* trap() const noexcept { return trap_.get(); }
    /// Where the contract was, innermost first, whether it trapped or a host function failed it. Otherwise empty.
    [[nodiscard]] std::span<const StackFrame> backtrace() const noexcept;
    void set_backtrace(std::vector<StackFrame> backtrace);

private:
    ErrorCode code_;
    std::shared_ptr<const Trap> trap_;
    std::shared_ptr<const std::vector<StackFrame>> backtrace_;
};

}  // namespace oribi::antelope
