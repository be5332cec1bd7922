#include "tools/api/reply.hpp"
#include "tools/api/transaction_json.hpp"
#include "tools/api/transaction_tracker.hpp"
#include "tools/chain/execution/authorization.hpp"

namespace oribi::api {
namespace {

using namespace chain;

struct Sending {
    Purpose purpose = Purpose::keep;
    bool traces_failure = false;  ///< A failure is a reply with a trace, and not an error.
    TraceForm form = TraceForm::flat;
};

/// Calls `read`. An error of the chain keeps its code, and any other that is about the transaction's form gets this
/// one.
auto with_code(ErrorCode code, const auto& read) try { return read(); } catch (const std::invalid_argument& error) {
    fail(code, error.what());
} catch (const Rejection&) {
    throw;
} catch (const Error& error) {
    if (is_chain_error(error.code())) throw;
    fail(code, error.what());
}

/// A node has no trace for what it turns away before it starts on it.
bool has_trace(const Execution& execution) {
    const ErrorCode code = execution.error.value().code();
    return code != ErrorCode::tx_duplicate && code != ErrorCode::expired_tx_exception &&
           execution.receipt.input.view.delay_sec == 0 && code != ErrorCode::tx_duplicate_sig;
}

void send(const Query& query, const Json& packed, Sending how) {
    const auto report = [&](const Execution& execution) {
        if (execution.error && !(how.traces_failure && has_trace(execution)))
            throw Rejection{*execution.error, std::string{pending_console(execution)}};
        query.out.object([&] {
            query.out.add("transaction_id", execution.view.id).key("processed");
            write_trace(query, execution, how.form);
        });
    };
    with_code(ErrorCode::packed_transaction_type_exception, [&] {
        query.node.submit(signed_transaction_from(packed, query).packed(), how.purpose, query.view, report);
    });
}

std::string_view state_of(const std::optional<TransactionTracker::Status>& status, const BlockStamp& irreversible) {
    if (!status) return "UNKNOWN";
    if (status->block && !status->is_forked_out)
        return status->block->number() <= irreversible.number() ? "IRREVERSIBLE" : "IN_BLOCK";
    if (status->expiration * one_second < time_of(irreversible.slot)) return "FAILED";
    return status->is_forked_out ? "FORKED_OUT" : "LOCALLY_APPLIED";
}

/// Where a listing of stored transactions starts: at a time, or at an id.
auto first_scheduled(const State& state, const std::string& bound) {
    const auto& by_time = state.deferred_by_time();
    if (bound.empty()) return by_time.begin();
    if (const std::optional<Blob> time = abi::encode_builtin("time_point", bound);
        time && bound.find('T') != std::string::npos)
        return by_time.lower_bound({from_bytes<Time>(*time), 0});
    const Deferred* const named = state.find_deferred(parse_short_digest(bound).value_or(Digest{}));
    return named != nullptr ? by_time.find({named->due, named->ordinal}) : by_time.end();
}

}  // namespace

void get_required_keys(const Query& query) {
    Credentials available;
    for (const Json& key : query.fields().list("available_keys"))
        available.keys.push_back(from_bytes<PublicKey>(encoded(key, "public_key", "an available key")));
    std::ranges::sort(available.keys);
    const Blob packed = with_code(ErrorCode::transaction_type_exception,
                                  [&] { return transaction_from(query.body["transaction"], &query); });
    const Transaction transaction = parse_transaction(packed);
    available.delay = transaction.delay_sec * one_second;
    Authorization authorization{query.state()};
    for (const Action& action : transaction.actions)
        for (const PermissionLevel level : action.authorization) authorization.note(level);
    authorization.excuse([&](Name actor) { return query.node.impersonates(actor); });
    const std::vector<PublicKey> keys = authorization.required_keys(available);
    query.out.object([&] { query.out.add("required_keys", keys); });
}

void get_transaction_id(const Query& query) {
    if (query.body["actions"].kind != Json::Kind::array)
        throw std::invalid_argument{"the transaction has no list of actions"};
    const Blob packed = transaction_from(query.body, nullptr);
    if (packed == serialize({})) throw std::invalid_argument{"the transaction is empty"};
    query.out.value(sha256(packed));
}

void get_transaction_status(const Query& query) {
    const Digest id = query.fields().digest("id");
    if (id == Digest{}) throw std::invalid_argument{"the request has no transaction id"};
    const std::optional<TransactionTracker::Status> status = query.node.transactions().find(id);
    const BlockStamp head = BlockStamp::of(query.view.head()), irreversible = query.node.irreversible();
    const BlockStamp earliest = query.node.transactions().earliest().value_or(head);
    JsonWriter& out = query.out;
    const auto add_block = [&](const std::string& prefix, const BlockStamp& block) {
        out.add(prefix + "_number", block.number())
            .add(prefix + "_id", block.id)
            .add(prefix + "_timestamp", abi::slot_json(block.slot));
    };
    out.object([&] {
        out.add("state", state_of(status, irreversible));
        if (status && status->block) add_block("block", *status->block);
        if (status) out.add("expiration", abi::time_json(status->expiration * one_second));
        add_block("head", head);
        add_block("irreversible", irreversible);
        out.add("earliest_tracked_block_id", earliest.id).add("earliest_tracked_block_number", earliest.number());
    });
}

void get_scheduled_transactions(const Query& query) {
    const bool as_json = query.fields().flag("json");
    const auto& by_time = query.state().deferred_by_time();
    auto next = first_scheduled(query.state(), query.fields().text("lower_bound"));
    JsonWriter& out = query.out;
    const auto describe = [&](const Deferred& stored) {
        out.add("trx_id", stored.id)
            .add("sender", stored.sender)
            .add("sender_id", abi::as("uint128", stored.sender_id))
            .add("payer", stored.payer);
        out.add("delay_until", abi::time_json(stored.due))
            .add("expiration", abi::time_json(stored.expires))
            .add("published", abi::time_json(stored.published));
        as_json ? write_transaction(out.key("transaction"), query, parse_transaction(stored.packed))
                : void(out.add("transaction", stored.packed));
    };
    out.object([&] {
        out.key("transactions").array([&] {
            for (PageLimit limit{query, 50}; next != by_time.end() && limit.take(); ++next)
                out.object([&] { describe(*next->second); });
        });
        out.add("more", next != by_time.end() ? to_hex(next->second->id) : "");
    });
}

void push_transaction(const Query& query) {
    (void)query.fields();
    send(query, query.body, {.form = TraceForm::nested});
}

void push_transactions(const Query& query) {
    constexpr std::size_t most = 1000;
    constexpr std::chrono::seconds most_time{10};
    if (query.body.kind != Json::Kind::array) throw std::invalid_argument{"expected a JSON array"};
    for (const Json& packed : query.body.items) (void)Fields{packed};
    require(query.body.items.size() <= most, ErrorCode::too_many_tx_at_once, "a request may have 1,000 transactions");
    const auto deadline = std::chrono::steady_clock::now() + most_time;
    JsonWriter& out = query.out;
    out.array([&] {
        for (const Json& packed : query.body.items) {
            try {
                require(std::chrono::steady_clock::now() < deadline && out.text.size() < PageLimit::most_bytes,
                        ErrorCode::resource_exhausted_exception,
                        "the transactions before it took all the time or the room that a request has");
                send(query, packed, {.form = TraceForm::nested});
            } catch (const Error& error) {
                const std::string text =
                    concat(static_cast<std::uint32_t>(error.code()), " ", error.name(), ": ", error.what());
                out.object([&] {
                    out.add("transaction_id", Digest{}).key("processed").object([&] { out.add("error", text); });
                });
            }
        }
    });
}

void send_transaction(const Query& query) {
    (void)query.fields();
    send(query, query.body, {});
}

void send_transaction2(const Query& query) {
    send(query, query.fields()["transaction"], {.traces_failure = query.fields().flag("return_failure_trace", true)});
}

void compute_transaction(const Query& query) {
    send(query, query.fields()["transaction"], {Purpose::try_out, true, TraceForm::costed});
}

void send_read_only_transaction(const Query& query) {
    send(query, query.fields()["transaction"], {Purpose::read_only, true});
}

}  // namespace oribi::api
