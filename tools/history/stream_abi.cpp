// The names and layouts here are fixed by the state-history protocol.

#include "support/json_writer.hpp"
#include "tools/history/stream.hpp"

#include <boost/algorithm/string/split.hpp>

namespace oribi::history {
namespace {

// NOLINTBEGIN(bugprone-suspicious-missing-comma)

/// `NAME` or `NAME<BASE`, and then each `FIELD:TYPE`. `...` repeats the fields of the struct before it.
constexpr std::string_view struct_layouts[] = {
    "get_status_request_v0",
    "get_status_request_v1",
    "block_position block_num:uint32 block_id:checksum256",
    "get_status_result_v0 head:block_position last_irreversible:block_position trace_begin_block:uint32 "
    "trace_end_block:uint32 chain_state_begin_block:uint32 chain_state_end_block:uint32 chain_id:checksum256$",
    "get_status_result_v1 head:block_position last_irreversible:block_position trace_begin_block:uint32 "
    "trace_end_block:uint32 chain_state_begin_block:uint32 chain_state_end_block:uint32 chain_id:checksum256 "
    "finality_data_begin_block:uint32 finality_data_end_block:uint32",
    "get_blocks_request_v0 start_block_num:uint32 end_block_num:uint32 max_messages_in_flight:uint32 "
    "have_positions:block_position[] irreversible_only:bool fetch_block:bool fetch_traces:bool fetch_deltas:bool",
    "get_blocks_request_v1 ... fetch_finality_data:bool",
    "get_blocks_ack_request_v0 num_messages:uint32",
    "get_blocks_result_v0 head:block_position last_irreversible:block_position this_block:block_position? "
    "prev_block:block_position? block:bytes? traces:bytes? deltas:bytes?",
    "get_blocks_result_v1 ... finality_data:bytes?",
    "row present:bool data:bytes",
    "table_delta_v0 name:string rows:row[]",
    "action account:name name:name authorization:permission_level[] data:bytes",
    "account_auth_sequence account:name sequence:uint64",
    "action_receipt_v0 receiver:name act_digest:checksum256 global_sequence:uint64 recv_sequence:uint64 "
    "auth_sequence:account_auth_sequence[] code_sequence:varuint32 abi_sequence:varuint32",
    "account_delta account:name delta:int64",
    "action_trace_v0 action_ordinal:varuint32 creator_action_ordinal:varuint32 receipt:action_receipt? "
    "receiver:name act:action context_free:bool elapsed:int64 console:string account_ram_deltas:account_delta[] "
    "except:string? error_code:uint64?",
    "action_trace_v1 ... return_value:bytes",
    "partial_transaction_v0 expiration:time_point_sec ref_block_num:uint16 ref_block_prefix:uint32 "
    "max_net_usage_words:varuint32 max_cpu_usage_ms:uint8 delay_sec:varuint32 transaction_extensions:extension[] "
    "signatures:signature[] context_free_data:bytes[]",
    "transaction_trace_v0 id:checksum256 status:uint8 cpu_usage_us:uint32 net_usage_words:varuint32 elapsed:int64 "
    "net_usage:uint64 scheduled:bool action_traces:action_trace[] account_ram_delta:account_delta? except:string? "
    "error_code:uint64? failed_dtrx_trace:transaction_trace? partial:partial_transaction?",
    "packed_transaction signatures:signature[] compression:uint8 packed_context_free_data:bytes packed_trx:bytes",
    "transaction_receipt_header status:uint8 cpu_usage_us:uint32 net_usage_words:varuint32",
    "transaction_receipt<transaction_receipt_header trx:transaction_variant",
    "extension type:uint16 data:bytes",
    "block_header timestamp:block_timestamp_type producer:name confirmed:uint16 previous:checksum256 "
    "transaction_mroot:checksum256 action_mroot:checksum256 schedule_version:uint32 "
    "new_producers:producer_schedule? header_extensions:extension[]",
    "signed_block_header<block_header producer_signature:signature",
    "signed_block<signed_block_header transactions:transaction_receipt[] block_extensions:extension[]",
    "transaction_header expiration:time_point_sec ref_block_num:uint16 ref_block_prefix:uint32 "
    "max_net_usage_words:varuint32 max_cpu_usage_ms:uint8 delay_sec:varuint32",
    "transaction<transaction_header context_free_actions:action[] actions:action[] "
    "transaction_extensions:extension[]",
    "code_id vm_type:uint8 vm_version:uint8 code_hash:checksum256",
    "account_v0 name:name creation_date:block_timestamp_type abi:bytes",
    "account_metadata_v0 name:name privileged:bool last_code_update:time_point code:code_id?",
    "code_v0 vm_type:uint8 vm_version:uint8 code_hash:checksum256 code:bytes",
    "contract_table_v0 code:name scope:name table:name payer:name",
    "contract_row_v0 code:name scope:name table:name primary_key:uint64 payer:name value:bytes",
    "contract_index64_v0 code:name scope:name table:name primary_key:uint64 payer:name secondary_key:uint64",
    "contract_index128_v0 code:name scope:name table:name primary_key:uint64 payer:name secondary_key:uint128",
    "contract_index256_v0 code:name scope:name table:name primary_key:uint64 payer:name secondary_key:checksum256",
    "contract_index_double_v0 code:name scope:name table:name primary_key:uint64 payer:name secondary_key:float64",
    "contract_index_long_double_v0 code:name scope:name table:name primary_key:uint64 payer:name "
    "secondary_key:float128",
    "producer_key producer_name:name block_signing_key:public_key",
    "producer_schedule version:uint32 producers:producer_key[]",
    "block_signing_authority_v0 threshold:uint32 keys:key_weight[]",
    "producer_authority producer_name:name authority:block_signing_authority",
    "producer_authority_schedule version:uint32 producers:producer_authority[]",
    "chain_config_v0 max_block_net_usage:uint64 target_block_net_usage_pct:uint32 "
    "max_transaction_net_usage:uint32 base_per_transaction_net_usage:uint32 net_usage_leeway:uint32 "
    "context_free_discount_net_usage_num:uint32 context_free_discount_net_usage_den:uint32 "
    "max_block_cpu_usage:uint32 target_block_cpu_usage_pct:uint32 max_transaction_cpu_usage:uint32 "
    "min_transaction_cpu_usage:uint32 max_transaction_lifetime:uint32 deferred_trx_expiration_window:uint32 "
    "max_transaction_delay:uint32 max_inline_action_size:uint32 max_inline_action_depth:uint16 "
    "max_authority_depth:uint16",
    "chain_config_v1 ... max_action_return_value_size:uint32",
    "wasm_config_v0 max_mutable_global_bytes:uint32 max_table_elements:uint32 max_section_elements:uint32 "
    "max_linear_memory_init:uint32 max_func_local_bytes:uint32 max_nested_structures:uint32 "
    "max_symbol_bytes:uint32 max_module_bytes:uint32 max_code_bytes:uint32 max_pages:uint32 max_call_depth:uint32",
    "global_property_v0 proposed_schedule_block_num:uint32? proposed_schedule:producer_schedule "
    "configuration:chain_config",
    "global_property_v1 proposed_schedule_block_num:uint32? proposed_schedule:producer_authority_schedule "
    "configuration:chain_config chain_id:checksum256 wasm_configuration:wasm_config$",
    "generated_transaction_v0 sender:name sender_id:uint128 payer:name trx_id:checksum256 packed_trx:bytes",
    "activated_protocol_feature_v0 feature_digest:checksum256 activation_block_num:uint32",
    "protocol_state_v0 activated_protocol_features:activated_protocol_feature[]",
    "key_weight key:public_key weight:uint16",
    "permission_level actor:name permission:name",
    "permission_level_weight permission:permission_level weight:uint16",
    "wait_weight wait_sec:uint32 weight:uint16",
    "authority threshold:uint32 keys:key_weight[] accounts:permission_level_weight[] waits:wait_weight[]",
    "permission_v0 owner:name name:name parent:name last_updated:time_point auth:authority",
    "permission_link_v0 account:name code:name message_type:name required_permission:name",
    "resource_limits_v0 owner:name net_weight:int64 cpu_weight:int64 ram_bytes:int64",
    "usage_accumulator_v0 last_ordinal:uint32 value_ex:uint64 consumed:uint64",
    "resource_usage_v0 owner:name net_usage:usage_accumulator cpu_usage:usage_accumulator ram_usage:uint64",
    "resource_limits_state_v0 average_block_net_usage:usage_accumulator average_block_cpu_usage:usage_accumulator "
    "total_net_weight:uint64 total_cpu_weight:uint64 total_ram_bytes:uint64 virtual_net_limit:uint64 "
    "virtual_cpu_limit:uint64",
    "resource_limits_ratio_v0 numerator:uint64 denominator:uint64",
    "elastic_limit_parameters_v0 target:uint64 max:uint64 periods:uint32 max_multiplier:uint32 "
    "contract_rate:resource_limits_ratio expand_rate:resource_limits_ratio",
    "resource_limits_config_v0 cpu_limit_parameters:elastic_limit_parameters "
    "net_limit_parameters:elastic_limit_parameters account_cpu_usage_average_window:uint32 "
    "account_net_usage_average_window:uint32",
    "finalizer_authority description:string weight:uint64 public_key:bytes",
    "finalizer_authority_with_string_key description:string weight:uint64 public_key:string",
    "finalizer_policy_with_string_key generation:uint32 threshold:uint64 "
    "finalizers:finalizer_authority_with_string_key[]",
    "finality_data major_version:uint32 minor_version:uint32 active_finalizer_policy_generation:uint32 "
    "action_mroot:checksum256 reversible_blocks_mroot:checksum256 latest_qc_claim_block_num:uint32 "
    "latest_qc_claim_finality_digest:checksum256 latest_qc_claim_timestamp:block_timestamp_type "
    "base_digest:checksum256 pending_finalizer_policy:finalizer_policy_with_string_key? "
    "last_pending_finalizer_policy_generation:uint32",
    "protocol_feature_activation_extension protocol_features:checksum256[]",
    "producer_schedule_change_extension<producer_authority_schedule",
    "qc_claim block_num:uint32 is_strong_qc:bool",
    "insert_finalizer_policy_index_pair index:uint16 value:finalizer_authority",
    "finalizer_policy_diff generation:uint32 threshold:uint64 remove_indexes:uint16[] "
    "insert_indexes:insert_finalizer_policy_index_pair[]",
    "insert_proposer_policy_index_pair index:uint16 value:producer_authority",
    "proposer_policy_diff version:uint32 proposal_time:block_timestamp_type remove_indexes:uint16[] "
    "insert_indexes:insert_proposer_policy_index_pair[]",
    "finality_extension qc_claim:qc_claim new_finalizer_policy_diff:finalizer_policy_diff? "
    "new_proposer_policy_diff:proposer_policy_diff?",
};

/// A name and its alternatives. A name alone has the one alternative `NAME_v0`.
constexpr std::string_view variant_layouts[] = {
    "request get_status_request_v0 get_blocks_request_v0 get_blocks_ack_request_v0 get_blocks_request_v1 "
    "get_status_request_v1",
    "result get_status_result_v0 get_blocks_result_v0 get_blocks_result_v1 get_status_result_v1",
    "action_receipt",
    "action_trace action_trace_v0 action_trace_v1",
    "partial_transaction",
    "transaction_trace",
    "transaction_variant transaction_id packed_transaction",
    "table_delta",
    "account",
    "account_metadata",
    "code",
    "contract_table",
    "contract_row",
    "contract_index64",
    "contract_index128",
    "contract_index256",
    "contract_index_double",
    "contract_index_long_double",
    "chain_config chain_config_v0 chain_config_v1",
    "wasm_config",
    "global_property global_property_v0 global_property_v1",
    "generated_transaction",
    "activated_protocol_feature",
    "protocol_state",
    "permission",
    "permission_link",
    "resource_limits",
    "usage_accumulator",
    "resource_usage",
    "resource_limits_state",
    "resource_limits_ratio",
    "elastic_limit_parameters",
    "resource_limits_config",
    "block_signing_authority",
    "block_header_extension protocol_feature_activation_extension producer_schedule_change_extension "
    "finality_extension"};

/// The name of a table in the deltas, which is also the type of its rows, and its keys.
constexpr std::string_view table_layouts[] = {
    "account name",
    "account_metadata name",
    "code vm_type vm_version code_hash",
    "contract_table code scope table",
    "contract_row code scope table primary_key",
    "contract_index64 code scope table primary_key",
    "contract_index128 code scope table primary_key",
    "contract_index256 code scope table primary_key",
    "contract_index_double code scope table primary_key",
    "contract_index_long_double code scope table primary_key",
    "global_property",
    "generated_transaction sender sender_id",
    "protocol_state",
    "permission owner name",
    "permission_link account code message_type",
    "resource_limits owner",
    "resource_usage owner",
    "resource_limits_state",
    "resource_limits_config",
};

// NOLINTEND(bugprone-suspicious-missing-comma)

using Words = std::vector<std::string>;

/// The first word, and the others.
std::pair<std::string, Words> split_at(char separator, std::string_view text) {
    Words words;
    boost::split(words, text, [&](char letter) { return letter == separator; });
    return {words.front(), {words.begin() + 1, words.end()}};
}

}  // namespace

std::string stream_abi() {
    return json_object([](JsonWriter& out) {
        Words earlier;
        out.add("version", "eosio::abi/1.1").key("structs").objects(struct_layouts, [&](std::string_view layout) {
            auto [start, fields] = split_at(' ', layout);
            if (!fields.empty() && fields.front() == "...")
                fields.insert(fields.erase(fields.begin()), earlier.begin(), earlier.end());
            const auto [name, base] = split_at('<', start);
            out.add("name", name);
            if (!base.empty()) out.add("base", base.front());
            out.key("fields").objects(earlier = fields, [&](const std::string& field) {
                const auto [key, type] = split_at(':', field);
                out.add("name", key).add("type", type.at(0));
            });
        });
        out.key("types").array(
            [&] { out.object([&] { out.add("new_type_name", "transaction_id").add("type", "checksum256"); }); });
        out.key("variants").objects(variant_layouts, [&](std::string_view layout) {
            const auto [name, types] = split_at(' ', layout);
            out.add("name", name).key("types").list(types.empty() ? Words{name + "_v0"} : types);
        });
        out.key("tables").objects(table_layouts, [&](std::string_view layout) {
            const auto [name, keys] = split_at(' ', layout);
            out.add("name", name).add("type", name).key("key_names").list(keys);
        });
    });
}

}  // namespace oribi::history
