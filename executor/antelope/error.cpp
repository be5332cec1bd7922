#include <oribi/antelope/error.hpp>

namespace oribi::antelope {
namespace {

ErrorCode code_of(TrapKind kind) {
    if (kind == TrapKind::out_of_fuel) return ErrorCode::tx_cpu_usage_exceeded;
    if (kind == TrapKind::deadline) return ErrorCode::deadline_exception;
    return kind == TrapKind::interrupted ? ErrorCode::interrupt_exception : ErrorCode::wasm_execution_error;
}

}  // namespace

Error::Error(Trap trap)
    : runtime_error{std::string{to_string(trap.kind)} + (trap.detail.empty() ? "" : ": " + trap.detail)},
      code_{code_of(trap.kind)},
      trap_{std::make_shared<Trap>(std::move(trap))} {}

std::span<const StackFrame> Error::backtrace() const noexcept {
    if (trap_) return trap_->backtrace;
    return backtrace_ ? *backtrace_ : std::span<const StackFrame>{};
}

void Error::set_backtrace(std::vector<StackFrame> backtrace) {
    backtrace_ = std::make_shared<std::vector<StackFrame>>(std::move(backtrace));
}

std::string_view to_string(ErrorCode code) noexcept {
#define ORIBI_NAME(name) \
    case ErrorCode::name: return #name
    switch (code) {
        ORIBI_NAME(exception);
        ORIBI_NAME(parse_error_exception);
        ORIBI_NAME(bad_cast_exception);
        ORIBI_NAME(out_of_range_exception);
        ORIBI_NAME(assert_exception);
        ORIBI_NAME(std_exception);
        ORIBI_NAME(chain_type_exception);
        ORIBI_NAME(name_type_exception);
        ORIBI_NAME(transaction_type_exception);
        ORIBI_NAME(block_id_type_exception);
        ORIBI_NAME(packed_transaction_type_exception);
        ORIBI_NAME(asset_type_exception);
        ORIBI_NAME(symbol_type_exception);
        ORIBI_NAME(unactivated_key_type);
        ORIBI_NAME(unactivated_signature_type);
        ORIBI_NAME(invalid_type_inside_abi);
        ORIBI_NAME(duplicate_abi_type_def_exception);
        ORIBI_NAME(duplicate_abi_struct_def_exception);
        ORIBI_NAME(duplicate_abi_action_def_exception);
        ORIBI_NAME(duplicate_abi_table_def_exception);
        ORIBI_NAME(duplicate_abi_err_msg_def_exception);
        ORIBI_NAME(abi_circular_def_exception);
        ORIBI_NAME(unpack_exception);
        ORIBI_NAME(pack_exception);
        ORIBI_NAME(duplicate_abi_variant_def_exception);
        ORIBI_NAME(unsupported_abi_version_exception);
        ORIBI_NAME(duplicate_abi_action_results_def_exception);
        ORIBI_NAME(transaction_exception);
        ORIBI_NAME(tx_decompression_error);
        ORIBI_NAME(tx_no_auths);
        ORIBI_NAME(expired_tx_exception);
        ORIBI_NAME(tx_exp_too_far_exception);
        ORIBI_NAME(invalid_ref_block_exception);
        ORIBI_NAME(tx_duplicate);
        ORIBI_NAME(deferred_tx_duplicate);
        ORIBI_NAME(cfa_inside_generated_tx);
        ORIBI_NAME(tx_not_found);
        ORIBI_NAME(too_many_tx_at_once);
        ORIBI_NAME(invalid_transaction_extension);
        ORIBI_NAME(ill_formed_deferred_transaction_generation_context);
        ORIBI_NAME(action_validate_exception);
        ORIBI_NAME(account_name_exists_exception);
        ORIBI_NAME(eosio_assert_message_exception);
        ORIBI_NAME(eosio_assert_code_exception);
        ORIBI_NAME(action_not_found_exception);
        ORIBI_NAME(unaccessible_api);
        ORIBI_NAME(abort_called);
        ORIBI_NAME(inline_action_too_big);
        ORIBI_NAME(unauthorized_ram_usage_increase);
        ORIBI_NAME(restricted_error_code_exception);
        ORIBI_NAME(action_return_value_exception);
        ORIBI_NAME(permission_query_exception);
        ORIBI_NAME(account_query_exception);
        ORIBI_NAME(contract_table_query_exception);
        ORIBI_NAME(wasm_exception);
        ORIBI_NAME(wasm_execution_error);
        ORIBI_NAME(wasm_serialization_error);
        ORIBI_NAME(overlapping_memory_error);
        ORIBI_NAME(resource_exhausted_exception);
        ORIBI_NAME(ram_usage_exceeded);
        ORIBI_NAME(tx_net_usage_exceeded);
        ORIBI_NAME(tx_cpu_usage_exceeded);
        ORIBI_NAME(deadline_exception);
        ORIBI_NAME(interrupt_exception);
        ORIBI_NAME(tx_duplicate_sig);
        ORIBI_NAME(tx_irrelevant_sig);
        ORIBI_NAME(unsatisfied_authorization);
        ORIBI_NAME(missing_auth_exception);
        ORIBI_NAME(irrelevant_auth_exception);
        ORIBI_NAME(invalid_permission);
        ORIBI_NAME(unlinkable_min_permission_action);
        ORIBI_NAME(unknown_block_exception);
        ORIBI_NAME(subjective_block_production_exception);
        ORIBI_NAME(unsupported_feature);
        ORIBI_NAME(sig_variable_size_limit_exception);
        ORIBI_NAME(invalid_table_payer);
        ORIBI_NAME(table_access_violation);
        ORIBI_NAME(invalid_table_iterator);
        ORIBI_NAME(table_operation_not_permitted);
        ORIBI_NAME(invalid_contract_vm_type);
        ORIBI_NAME(invalid_contract_vm_version);
        ORIBI_NAME(set_exact_code);
        ORIBI_NAME(wasm_config_unknown_version);
        ORIBI_NAME(config_parse_error);
        ORIBI_NAME(snapshot_exists_exception);
        ORIBI_NAME(invalid_protocol_features_to_activate);
        ORIBI_NAME(invalid_http_request);
        ORIBI_NAME(crypto_api_exception);
        ORIBI_NAME(db_api_exception);
        ORIBI_NAME(arithmetic_exception);
        ORIBI_NAME(protocol_feature_exception);
    }
#undef ORIBI_NAME
    return "chain_exception";
}

}  // namespace oribi::antelope
