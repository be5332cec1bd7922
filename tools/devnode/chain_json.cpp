#include "tools/devnode/chain_json.hpp"

#include "executor/antelope/coded_error.hpp"
#include "tools/abi/key_text.hpp"

namespace oribi::node {
namespace {

using namespace chain;

Json microseconds(std::chrono::nanoseconds time) { return json_of(std::int64_t{time.count() / 1000}); }

Json action_json(const Action& action, Abis& abis) {
    return object_of(
        {{"account", json_of(action.account)},
         {"name", json_of(action.name)},
         {"authorization", array_of(action.authorization, [](PermissionLevel level) { return json_of(level); })},
         {"data", abis.of(action.account).decode(&abi::Abi::actions, action.name, action.data)},
         {"hex_data", json_of(action.data)}});
}

Json receipt_json(const TransactionReceipt& receipt) {
    return object_of({{"status", Json::string(std::string{to_string(receipt.status)})},
                      {"cpu_usage_us", json_of(receipt.cpu)},
                      {"net_usage_words", json_of(receipt.net_words.value)}});
}

Json packed_json(const TransactionReceipt& receipt, Abis& abis) {
    const PackedTransaction& packed = receipt.packed.value();
    const Transaction& view = receipt.input.view;
    Json signatures = Json::array();
    for (Reader in{packed.signatures}; !in.rest().empty();)
        signatures.items.push_back(as("signature", unpacked<Signature>(in)));
    const Bytes free_data = receipt.input.context_free_data;
    const auto each = [&](const Action& action) { return action_json(action, abis); };
    return object_of({
        {"id", json_of(receipt.input.id)},
        {"signatures", signatures},
        {"compression", Json::string(packed.compression == 0 ? "none" : "zlib")},
        {"packed_context_free_data", json_of(packed.context_free_data)},
        {"context_free_data",
         array_of(free_data.empty() ? std::vector<Blob>{} : from_bytes<std::vector<Blob>>(free_data),
                  [](Bytes item) { return json_of(item); })},
        {"packed_trx", json_of(packed.transaction)},
        {"transaction", object_of({{"expiration", as("time_point_sec", view.expiration)},
                                   {"ref_block_num", Json::number(view.ref_block_num)},
                                   {"ref_block_prefix", json_of(view.ref_block_prefix)},
                                   {"max_net_usage_words", json_of(view.max_net_usage_words)},
                                   {"max_cpu_usage_ms", Json::number(view.max_cpu_usage_ms)},
                                   {"delay_sec", json_of(view.delay_sec)},
                                   {"context_free_actions", array_of(view.context_free_actions, each)},
                                   {"actions", array_of(view.actions, each)}})},
    });
}

Json exception_json(const Execution& execution) {
    const Error& error = execution.error.value();
    const Json nothing = Json::string("");
    const Json context = object_of({{"level", Json::string("error")},
                                    {"file", nothing},
                                    {"line", Json::number(0)},
                                    {"method", nothing},
                                    {"hostname", nothing},
                                    {"thread_name", nothing},
                                    {"timestamp", slot_json(execution.slot)}});
    // As a value, since a client fills in whatever looks like a placeholder in the format.
    const Json entry = object_of({{"context", context},
                                  {"format", Json::string("${s}")},
                                  {"data", object_of({{"s", Json::string(message_of(execution))}})}});
    return object_of({{"code", json_of(static_cast<std::uint32_t>(error.code()))},
                      {"name", Json::string(std::string{error.name()})},
                      {"message", Json::string(title_of(error))},
                      {"stack", {.kind = Json::Kind::array, .items = {entry}}}});
}

Json code_json(const Failure& failure) { return failure.code ? json_of(*failure.code) : Json{}; }

class Traces {
public:
    Traces(const Execution& execution, Abis& abis) : execution_{execution}, abis_{abis} {
        hasher_.digest(execution.receipts, execution.features);
        for (const ActionTrace& trace : execution.actions) {
            // A notification passes on the action that it is about.
            const ActionTrace* const creator = trace.creator == 0 ? nullptr : &execution.actions[trace.creator - 1];
            const bool is_notified = creator != nullptr && creator->receiver != creator->action.account;
            ancestors_.push_back(is_notified ? ancestors_[trace.creator - 1] : trace.creator);
        }
    }

    [[nodiscard]] Json flat() const {
        Json list = Json::array();
        for (std::uint32_t place = 0; place < ancestors_.size(); ++place) list.items.push_back(one(place));
        return list;
    }

    [[nodiscard]] Json nested() const {
        std::vector<std::vector<std::uint32_t>> children(ancestors_.size() + 1);
        for (const ActionTrace* const trace : finished(execution_.actions)) {
            const auto place = static_cast<std::uint32_t>(trace - execution_.actions.data());
            children[ancestors_[place]].push_back(place);
        }
        return under(0, children);
    }

private:
    [[nodiscard]] Json under(std::uint32_t ordinal, const std::vector<std::vector<std::uint32_t>>& children) const {
        return array_of(children[ordinal], [&](std::uint32_t place) {
            Json trace = one(place);
            trace.add("inline_traces", under(place + 1, children));
            return trace;
        });
    }

    [[nodiscard]] Json receipt(std::uint32_t place) const {
        const ActionReceipt& receipt = execution_.receipts[place];
        const auto pair = [](AuthSequence entry) {
            return Json{.kind = Json::Kind::array,
                        .items = {json_of(entry.actor), json_of(std::uint64_t{entry.sequence})}};
        };
        return object_of({{"receiver", json_of(receipt.receiver)},
                          {"act_digest", json_of(hasher_.action_digests()[place])},
                          {"global_sequence", json_of(receipt.global_sequence)},
                          {"recv_sequence", json_of(receipt.recv_sequence)},
                          {"auth_sequence", array_of(receipt.auth_sequence, pair)},
                          {"code_sequence", json_of(receipt.code_sequence.value)},
                          {"abi_sequence", json_of(receipt.abi_sequence.value)}});
    }

    [[nodiscard]] Json one(std::uint32_t place) const {
        const ActionTrace& trace = execution_.actions[place];
        const Bytes returned = trace.receipt ? execution_.receipts[*trace.receipt].return_value : Bytes{};
        const auto delta = [](RamDelta entry) {
            return object_of({{"account", json_of(entry.account)}, {"delta", json_of(std::int64_t{entry.bytes})}});
        };
        Json json = object_of(
            {{"action_ordinal", json_of(place + 1)},
             {"creator_action_ordinal", json_of(trace.creator)},
             {"closest_unnotified_ancestor_action_ordinal", json_of(ancestors_[place])},
             {"receipt", trace.receipt ? receipt(*trace.receipt) : Json{}},
             {"receiver", json_of(trace.receiver)},
             {"act", action_json(trace.action, abis_)},
             {"context_free", json_of(trace.context_free)},
             {"elapsed", microseconds(trace.elapsed)},
             {"console", Json::string({reinterpret_cast<const char*>(trace.console.data()), trace.console.size()})},
             {"trx_id", json_of(execution_.receipt.input.id)},
             {"block_num", json_of(execution_.block)},
             {"block_time", slot_json(execution_.slot)},
             {"producer_block_id", {}},
             {"account_ram_deltas", array_of(trace.ram_deltas, delta)},
             {"except", trace.failure ? exception_json(execution_) : Json{}},
             {"error_code", trace.failure ? code_json(*trace.failure) : Json{}},
             {"return_value_hex_data", json_of(returned)}});
        if (const abi::Abi& abi = abis_.of(trace.action.account);
            trace.receipt && abi.action_results.contains(to_string(trace.action.name)))
            json.add("return_value_data", abi.decode(&abi::Abi::action_results, trace.action.name, returned));
        return json;
    }

    const Execution& execution_;
    Abis& abis_;
    ReceiptHasher hasher_;
    std::vector<std::uint32_t> ancestors_;
};

Blob actions_from(const Json& actions, Abis& abis) {
    Writer out;
    for (const Json& action : actions.items) {
        const auto account = member<Name>(action, "account", "name"), name = member<Name>(action, "name", "name");
        std::vector<PermissionLevel> levels;
        for (const Json& level : action["authorization"].items)
            levels.push_back({member<Name>(level, "actor", "name"), member<Name>(level, "permission", "name")});
        Blob data;
        if (const Json& given = action["data"];
            given.kind == Json::Kind::object && action.find("hex_data") == nullptr) {
            const abi::Abi& abi = abis.of(account);
            const auto type = abi.actions.find(to_string(name));
            if (type == abi.actions.end())
                throw std::invalid_argument{concat("the ABI of ", account, " has no action ", name)};
            std::vector<Name> names;
            data = abi.encode(type->second, given, "data", names);
        } else {
            data = member<Blob>(action, given.kind == Json::Kind::string ? "data" : "hex_data", "bytes");
        }
        pack(out, Action{account, name, levels, data});
    }
    return std::move(out.bytes);
}

}  // namespace

Json object_of(std::initializer_list<Member> members) {
    Json object = Json::object();
    object.keys.reserve(members.size());
    object.items.reserve(members.size());
    for (const Member& member : members) object.add(std::string{member.key}, std::move(member.value));
    return object;
}

Json json_of(const PublicKey& key) { return Json::string(abi::legacy_key_text(to_bytes(key))); }

Json json_of(PermissionLevel level) {
    return object_of({{"actor", json_of(level.actor)}, {"permission", json_of(level.permission)}});
}

Json json_of(const Authority& authority) {
    const auto weighted = [](std::string_view key, auto part) {
        return [=](const auto& entry) {
            return object_of({{key, json_of(entry.*part)}, {"weight", Json::number(entry.weight)}});
        };
    };
    return object_of({{"threshold", json_of(authority.threshold)},
                      {"keys", array_of(authority.keys, weighted("key", &KeyWeight::key))},
                      {"accounts", array_of(authority.accounts, weighted("permission", &AccountWeight::level))},
                      {"waits", array_of(authority.waits, weighted("wait_sec", &WaitWeight::seconds))}});
}

Blob encoded(const Json& value, std::string_view type, std::string_view what) {
    const abi::BuiltinType& builtin = *abi::find_builtin(type);
    Writer out;
    if (value.kind == Json::Kind::array || value.kind == Json::Kind::object || !builtin.encode(value.text, out))
        throw std::invalid_argument{concat(what, " is no ", type, ", which is ", builtin.example)};
    return std::move(out.bytes);
}

const abi::Abi& Abis::of(Name account) {
    const Account* const found = state_.find_account(account);
    if (found == nullptr || found->abi.empty()) return none_;
    auto& [stored, abi, checked] = entries_[account];
    const std::pair now{round_, found->abi_sequence};
    if (std::exchange(checked, now) == now || stored == found->abi) return abi;
    stored = found->abi;
    try {
        return abi = abi::Abi::from_binary(stored);
    } catch (const std::invalid_argument&) {
        return abi = {};
    }
}

Json header_json(const Header& header) {
    return object_of({{"timestamp", slot_json(header.slot)},
                      {"producer", json_of(header.producer)},
                      {"confirmed", Json::number(header.confirmed)},
                      {"previous", json_of(header.previous)},
                      {"transaction_mroot", json_of(header.transaction_root)},
                      {"action_mroot", json_of(header.action_root)},
                      {"schedule_version", json_of(header.schedule_version)}});
}

Json block_json(Bytes stored, Abis& abis) {
    BlockBatch batch;
    Reader in{stored};
    Block block = BlockDecoder::split(in, batch);
    BlockDecoder{}.expand(block, batch);
    Json json = header_json(block.header);
    json.add("new_producers", {});
    if (const auto features = find_extension<std::vector<Digest>>(block.header.extensions, HeaderExtension::features))
        json.add("new_protocol_features", array_of(*features, [](const Digest& digest) {
                     return object_of({{"feature_digest", json_of(digest)}});
                 }));
    json.add("producer_signature", as("signature", block.signature))
        .add("transactions", array_of(batch.transactions,
                                      [&](const TransactionReceipt& receipt) {
                                          return Json{receipt_json(receipt).add("trx", packed_json(receipt, abis))};
                                      }))
        .add("id", json_of(block.id))
        .add("block_num", json_of(block.header.number()))
        .add("ref_block_prefix", json_of(block_prefix(block.id)));
    return json;
}

Json trace_json(const Execution& execution, Abis& abis, bool nested) {
    const std::optional<Error>& error = execution.error;
    const Traces traces{execution, abis};
    Json json = Json::object();
    json.add("id", json_of(execution.receipt.input.id))
        .add("block_num", json_of(execution.block))
        .add("block_time", slot_json(execution.slot))
        .add("producer_block_id", {})
        .add("receipt", error ? Json{} : receipt_json(execution.receipt))
        .add("elapsed", microseconds(execution.elapsed))
        .add("net_usage", json_of(execution.net))
        .add("scheduled", json_of(false))
        .add("action_traces", nested ? traces.nested() : traces.flat())
        .add("account_ram_delta", {})
        .add("except", error ? exception_json(execution) : Json{})
        .add("error_code", error ? code_json(execution.failure) : Json{});
    return json;
}

Blob transaction_from(const Json& transaction, Abis& abis) {
    if (transaction.kind != Json::Kind::object) throw std::invalid_argument{"the transaction is no object"};
    const Json &free = transaction["context_free_actions"], &actions = transaction["actions"];
    const Blob free_bytes = actions_from(free, abis), action_bytes = actions_from(actions, abis);
    return serialize({.expiration = member<std::uint32_t>(transaction, "expiration", "time_point_sec"),
                      .ref_block_num = member<std::uint16_t>(transaction, "ref_block_num", "uint16"),
                      .ref_block_prefix = member<std::uint32_t>(transaction, "ref_block_prefix", "uint32"),
                      .max_net_usage_words = member<std::uint32_t>(transaction, "max_net_usage_words", "uint32"),
                      .max_cpu_usage_ms = member<std::uint8_t>(transaction, "max_cpu_usage_ms", "uint8"),
                      .delay_sec = member<std::uint32_t>(transaction, "delay_sec", "uint32"),
                      .context_free_actions = {free_bytes, static_cast<std::uint32_t>(free.items.size())},
                      .actions = {action_bytes, static_cast<std::uint32_t>(actions.items.size())}});
}

SignedTransaction signed_transaction_from(const Json& packed, Abis& abis) {
    constexpr std::size_t most_signatures = 1000;
    const Json& signatures = packed["signatures"];
    if (signatures.kind != Json::Kind::array) throw std::invalid_argument{"it has no list of signatures"};
    if (signatures.items.size() > most_signatures) throw std::invalid_argument{"it has over 1,000 signatures"};
    const std::string& compression = packed["compression"].text;
    const bool is_zlib = compression == "zlib" || compression == "1" || compression == "true";
    if (!is_zlib && compression != "none" && compression != "0" && compression != "false")
        throw std::invalid_argument{"its compression is neither none nor zlib"};

    SignedTransaction result{.compression = static_cast<std::uint8_t>(is_zlib),
                             .context_free_data = member<Blob>(packed, "packed_context_free_data", "bytes"),
                             .transaction = member<Blob>(packed, "packed_trx", "bytes")};
    for (const Json& signature : signatures.items)
        result.signatures.push_back(from_bytes<Signature>(encoded(signature, "signature", "a signature")));
    if (result.transaction.empty()) {
        if (is_zlib) throw std::invalid_argument{"it is compressed, but has no packed_trx"};
        result.transaction = transaction_from(packed["transaction"], abis);
    }
    return result;
}

std::string message_of(const Execution& execution) {
    const Error& error = execution.error.value();
    if (error.code() == ErrorCode::eosio_assert_message_exception)
        return "assertion failure with message: " + std::string{error.what()}.substr(antelope::assertion_prefix.size());
    if (error.code() == ErrorCode::eosio_assert_code_exception)
        return concat("assertion failure with error code: ", execution.failure.code.value());
    return error.what();
}

std::string title_of(const Error& error) {
    std::string title{error.name()};
    std::ranges::replace(title, '_', ' ');
    return title;
}

}  // namespace oribi::node
