#include "tools/api/transaction_json.hpp"

#include "support/text.hpp"
#include "tools/abi/trace_json.hpp"
#include "tools/api/reply.hpp"
#include "tools/api/table_walk.hpp"
#include "tools/chain/execution/deferred.hpp"

namespace oribi::api {
namespace {

using namespace chain;
using Field = abi::TraceField;

std::string_view compression_of(const PackedTransaction& packed) { return packed.compression == 0 ? "none" : "zlib"; }

class TraceJson {
public:
    TraceJson(const Query& query, const Execution& execution, TraceForm form)
        : query_{query}, out_{query.out}, execution_{execution}, form_{form}, actions_{execution.view.actions} {
        for (const ActionTrace& trace : actions_) {
            // A notification passes on the action that it is about.
            const ActionTrace* const creator = trace.creator == 0 ? nullptr : &actions_[trace.creator - 1];
            const bool is_notified = creator != nullptr && creator->receiver != creator->action.account;
            ancestors_.push_back(is_notified ? ancestors_[trace.creator - 1] : trace.creator);
        }
    }

    void write() {
        const TransactionView& view = execution_.view;
        out_.object([&] {
            out_.add("id", view.id)
                .add("block_num", view.block)
                .add("block_time", abi::slot_json(view.slot))
                .add("producer_block_id", nullptr);
            execution_.error ? out_.add("receipt", nullptr)
                             : out_.key("receipt").object([&] { add_receipt_header(out_, execution_.receipt); });
            out_.add("elapsed", std::chrono::round<std::chrono::microseconds>(execution_.elapsed).count());
            out_.add("net_usage", execution_.net).add("scheduled", false).key("action_traces");
            form_ == TraceForm::nested
                ? write_nested()
                : void(out_.objects(actions_, [&](const ActionTrace& trace) { add_action(trace); }));
            out_.add("account_ram_delta", nullptr);
            add_failure(execution_.error ? std::optional{execution_.failure} : std::nullopt);
            add_cost(execution_.expense.value_or(Expense{}));
        });
    }

private:
    void add_cost(const Expense& expense) {
        if (form_ == TraceForm::costed && execution_.expense) abi::write_expense(out_.key("cost"), expense);
    }

    void write_nested() {
        children_.resize(actions_.size() + 1);
        for (const ActionTrace* const trace : finished(actions_))
            children_[ancestors_[trace - actions_.data()]].push_back(trace);
        write_children(0);
    }

    void write_children(std::size_t ordinal) {
        out_.objects(children_[ordinal], [&](const ActionTrace* trace) {
            add_action(*trace);
            out_.key("inline_traces");
            write_children(trace - actions_.data() + 1);
        });
    }

    void add_action(const ActionTrace& trace) {
        static constexpr abi::TraceMember ordinals[] = {{"action_ordinal", Field::ordinal},
                                                        {"creator_action_ordinal", Field::creator_ordinal}};
        static constexpr abi::TraceMember body[] = {
            {"receipt", Field::receipt},           {"receiver", Field::receiver},    {"act", Field::action},
            {"context_free", Field::context_free}, {"elapsed", Field::microseconds}, {"console", Field::console},
            {"trx_id", Field::transaction_id},     {"block_num", Field::block},      {"block_time", Field::block_time}};
        static constexpr abi::TraceMember ram[] = {{"account_ram_deltas", Field::ram_deltas}};
        writer_.add(trace, ordinals);
        out_.add("closest_unnotified_ancestor_action_ordinal", ancestors_[&trace - actions_.data()]);
        writer_.add(trace, body);
        out_.add("producer_block_id", nullptr);
        writer_.add(trace, ram);
        add_failure(trace.failure);
        out_.add("return_value_hex_data", writer_.result_of(trace));
        const std::size_t without = out_.text.size();
        if (!query_.abi_of(trace.action.account)
                 .try_write(out_.key("return_value_data"), &abi::Abi::action_results, trace.action.name,
                            writer_.result_of(trace), abi::Style::nodeos))
            out_.text.resize(without);
        add_cost(trace.expense);
    }

    void add_failure(const std::optional<Failure>& failure) {
        failure ? write_error(out_.key("except")) : void(out_.add("except", nullptr));
        out_.add("error_code", failure ? failure->code : std::nullopt);
    }

    void write_error(JsonWriter& out) const {
        const Error& error = execution_.error.value();
        // The text is a value, since a client fills in whatever looks like a placeholder in the format.
        const auto add_entry = [&](std::string_view level, std::string_view format, std::string_view key,
                                   std::string_view text) {
            out.object([&] {
                out.key("context").object([&] {
                    out.add("level", level)
                        .add("file", "")
                        .add("line", 0)
                        .add("method", "")
                        .add("hostname", "")
                        .add("thread_name", "");
                    out.add("timestamp", abi::slot_json(execution_.view.slot));
                });
                out.add("format", format).key("data").object([&] { out.add(key, text); });
            });
        };
        out.object([&] {
            out.add("code", static_cast<std::uint32_t>(error.code()))
                .add("name", error.name())
                .add("message", title_of(error));
            out.key("stack").array([&] {
                add_entry("error", "${s}", "s", error.what());
                if (const std::string_view console = pending_console(execution_); !console.empty())
                    add_entry("warn", "pending console output: ${console}", "console", console);
            });
        });
    }

    const Query& query_;
    JsonWriter& out_;
    const Execution& execution_;
    TraceForm form_;
    std::span<const ActionTrace> actions_;
    const abi::AbiOf abi_of_ = [this](Name account) -> const abi::Abi& { return query_.abi_of(account); };
    abi::TraceWriter writer_{out_, execution_.view, abi_of_, abi::Style::nodeos};
    std::vector<std::uint32_t> ancestors_;  ///< For each trace, the ordinal of the closest one that is no notification.
    std::vector<std::vector<const ActionTrace*>> children_;  ///< By the ordinal of that ancestor.
};

Blob encoded_data(const abi::Abi& abi, const std::string& type, const Json& data) try {
    return abi.encode(type, data, "data");
} catch (const abi::BadBuiltin& error) {
    if (error.type == "name") fail(ErrorCode::name_type_exception, error.what());
    if (error.type == "asset") fail(ErrorCode::asset_type_exception, error.what());
    if (error.type.starts_with("symbol")) fail(ErrorCode::symbol_type_exception, error.what());
    throw;
} catch (const std::invalid_argument& error) {
    fail(ErrorCode::pack_exception, error.what());
}

/// Hex or an object in `data` comes first, and `hex_data` stands in for anything else.
Blob data_of(const Fields& action, const Query* query) {
    const Json& data = action["data"];
    Blob hex = action["hex_data"].kind == Json::Kind::string ? action.value<Blob>("hex_data", "bytes") : Blob{};
    if (query == nullptr && action.has("hex_data")) return hex;
    if (data.kind == Json::Kind::string) {
        // A node would run the action without data, which cannot be what was meant.
        if (data.text.empty() && !hex.empty()) return hex;
        return action.value<Blob>("data", "bytes");
    }
    if (query == nullptr && !action.has("data")) return {};
    const Name account = action.name("account"), name = action.name("name");
    if (query != nullptr && data.kind == Json::Kind::object) {
        const abi::Abi& abi = usable_abi(query->abi_of(account));
        if (const auto type = abi.actions.find(to_string(name)); type != abi.actions.end())
            return encoded_data(abi, type->second, data);
    }
    if (hex.empty()) {
        const std::string cause =
            concat("the data of ", account, "::", name, " is neither hex nor an object that an ABI describes");
        if (query == nullptr) throw std::invalid_argument{cause};
        fail(ErrorCode::packed_transaction_type_exception, cause);
    }
    return hex;
}

Blob actions_from(std::span<const Json> actions, const Query* query) {
    Writer out;
    for (const Json& entry : actions) {
        const Fields action{entry};
        if (query != nullptr && (!action.has("account") || !action.has("name")))
            throw std::invalid_argument{"an action lacks its account or its name"};
        std::vector<PermissionLevel> levels;
        for (const Json& level : action.list("authorization"))
            levels.push_back({Fields{level}.name("actor"), Fields{level}.name("permission")});
        pack(out, Action{action.name("account"), action.name("name"), levels, data_of(action, query)});
    }
    return std::move(out.bytes);
}

}  // namespace

void add_receipt_header(JsonWriter& out, const TransactionReceipt& receipt) {
    out.add("status", to_string(receipt.status))
        .add("cpu_usage_us", receipt.cpu)
        .add("net_usage_words", receipt.net_words);
}

void write_packed(JsonWriter& out, const PackedTransaction& packed) {
    out.object([&] {
        out.add("signatures", packed.signature_list()).add("compression", compression_of(packed));
        out.add("packed_context_free_data", packed.context_free_data).add("packed_trx", packed.transaction);
    });
}

void write_decoded(JsonWriter& out, const Query& query, const TransactionReceipt& receipt) {
    const PackedTransaction& packed = receipt.packed.value();
    const Bytes free_data = receipt.input.context_free_data;
    out.object([&] {
        out.add("id", receipt.input.id)
            .add("signatures", packed.signature_list())
            .add("compression", compression_of(packed));
        out.add("packed_context_free_data", packed.context_free_data);
        out.add("context_free_data",
                free_data.empty() ? std::vector<Bytes>{} : from_bytes<std::vector<Bytes>>(free_data));
        write_transaction(out.add("packed_trx", packed.transaction).key("transaction"), query, receipt.input.view);
    });
}

void write_transaction(JsonWriter& out, const Query& query, const Transaction& transaction) {
    const auto add_actions = [&](std::string_view key, const ActionList& actions) {
        out.key(key).array([&] {
            for (const Action& action : actions) abi::write_action(out, action, query.abi_of(action.account));
        });
    };
    out.object([&] {
        out.add("expiration", abi::as("time_point_sec", transaction.expiration))
            .add("ref_block_num", transaction.ref_block_num);
        out.add("ref_block_prefix", transaction.ref_block_prefix)
            .add("max_net_usage_words", transaction.max_net_usage_words);
        out.add("max_cpu_usage_ms", transaction.max_cpu_usage_ms).add("delay_sec", transaction.delay_sec);
        add_actions("context_free_actions", transaction.context_free_actions);
        add_actions("actions", transaction.actions);
        if (const auto origin = find_extension<DeferredOrigin>(transaction.extensions, DeferredOrigin::extension_id)) {
            out.key("deferred_transaction_generation").object([&] {
                out.add("sender_trx_id", origin->transaction)
                    .add("sender_id", abi::as("uint128", origin->sender_id))
                    .add("sender", origin->sender);
            });
        }
    });
}

void write_trace(const Query& query, const Execution& execution, TraceForm form) {
    TraceJson{query, execution, form}.write();
}

std::string_view pending_console(const Execution& execution) {
    const auto failed = std::ranges::find_if(execution.view.actions,
                                             [](const ActionTrace& trace) { return trace.failure.has_value(); });
    return failed != execution.view.actions.end() ? text_in(failed->console) : std::string_view{};
}

Blob transaction_from(const Json& transaction, const Query* query) {
    const Fields fields{transaction};
    const std::span<const Json> free = fields.list("context_free_actions"), actions = fields.list("actions");
    const Blob free_bytes = actions_from(free, query), action_bytes = actions_from(actions, query);
    std::vector<Extension> extensions;
    for (const Json& pair : fields.list("transaction_extensions")) {
        if (pair.kind != Json::Kind::array || pair.items.size() != 2)
            throw std::invalid_argument{"an extension is no pair"};
        extensions.push_back({from_bytes<std::uint16_t>(encoded(pair.items[0], "uint16", "an extension's id")),
                              from_bytes<Blob>(encoded(pair.items[1], "bytes", "an extension"))});
    }
    // Clients write the expiration with a fraction too.
    return serialize(
        {.expiration = static_cast<std::uint32_t>(fields.value<Time>("expiration", "time_point") / one_second),
         .ref_block_num = fields.number<std::uint16_t>("ref_block_num"),
         .ref_block_prefix = fields.number<std::uint32_t>("ref_block_prefix"),
         .max_net_usage_words = fields.number<std::uint32_t>("max_net_usage_words"),
         .max_cpu_usage_ms = fields.number<std::uint8_t>("max_cpu_usage_ms"),
         .delay_sec = fields.number<std::uint32_t>("delay_sec"),
         .context_free_actions = {free_bytes, static_cast<std::uint32_t>(free.size())},
         .actions = {action_bytes, static_cast<std::uint32_t>(actions.size())},
         .extensions = std::move(extensions)});
}

SignedTransaction signed_transaction_from(const Json& packed, const Query& query) {
    constexpr std::size_t most_signatures = 1000;
    const Fields fields{packed};
    if (!fields.has("signatures")) throw std::invalid_argument{"it has no list of signatures"};
    if (fields.list("signatures").size() > most_signatures) throw std::invalid_argument{"it has over 1,000 signatures"};
    const std::string compression = fields.text("compression");
    const bool is_zlib = compression == "zlib" || compression == "1" || compression == "true";
    if (!is_zlib && compression != "none" && compression != "0" && compression != "false")
        throw std::invalid_argument{"its compression is neither none nor zlib"};

    const auto hex_in = [&](std::string_view key) {
        return fields[key].kind == Json::Kind::string ? fields.value<Blob>(key, "bytes") : Blob{};
    };
    SignedTransaction result{.compression = static_cast<std::uint8_t>(is_zlib),
                             .context_free_data = hex_in("packed_context_free_data"),
                             .transaction = hex_in("packed_trx")};
    for (const Json& signature : fields.list("signatures"))
        result.add(from_bytes<Signature>(encoded(signature, "signature", "a signature")));
    // What comes as JSON is compressed here, if the request says so.
    const auto stored = [&](Blob bytes) { return is_zlib ? compressed(bytes) : std::move(bytes); };
    if (result.context_free_data.empty() && !fields.list("context_free_data").empty()) {
        std::vector<Blob> pieces;
        for (const Json& piece : fields.list("context_free_data"))
            pieces.push_back(from_bytes<Blob>(encoded(piece, "bytes", "context-free data")));
        result.context_free_data = stored(to_bytes(pieces));
    }
    if (result.transaction.empty()) result.transaction = stored(transaction_from(fields["transaction"], &query));
    return result;
}

}  // namespace oribi::api
