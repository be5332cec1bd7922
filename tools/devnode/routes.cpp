#include "tools/devnode/routes.hpp"

#include "tools/api/table_query.hpp"
#include "tools/devnode/queries.hpp"

namespace oribi::node {
namespace {

using namespace chain;

Json table_rows(const Query& query) {
    return get_table_rows(query.state(), query.abis.of(query.name("code")), query.request);
}
Json table_by_scope(const Query& query) { return get_table_by_scope(query.state(), query.request); }

struct QueryRoute {
    std::string_view path;
    Json (*answer)(const Query&);
    bool needs_body = true;
};

constexpr QueryRoute query_routes[] = {
    {"/v1/chain/get_info", get_info, false},
    {"/v1/chain/get_block", get_block},
    {"/v1/chain/get_block_info", get_block_info},
    {"/v1/chain/get_block_header_state", get_block_header_state},
    {"/v1/chain/get_activated_protocol_features", get_activated_protocol_features, false},
    {"/v1/chain/get_account", get_account},
    {"/v1/chain/get_abi", get_abi},
    {"/v1/chain/get_raw_abi", get_raw_abi},
    {"/v1/chain/get_code_hash", get_code_hash},
    {"/v1/chain/get_raw_code_and_abi", get_raw_code_and_abi},
    {"/v1/chain/get_required_keys", get_required_keys},
    {"/v1/chain/get_table_rows", table_rows},
    {"/v1/chain/get_table_by_scope", table_by_scope},
    {"/v1/chain/get_currency_balance", get_currency_balance},
    {"/v1/chain/get_currency_stats", get_currency_stats},
};

Json request_of(std::string_view body, bool needed = true) {
    if (body.find_first_not_of(" \t\r\n") == std::string_view::npos) {
        if (needed) throw std::invalid_argument{"the request has no body"};
        return Json::object();
    }
    Json request = parse_json(body);
    if (request.kind != Json::Kind::object) throw std::invalid_argument{"the request is no JSON object"};
    return request;
}

Reply reply_to(const Error& error, unsigned status = 500, std::string_view message = "Internal Service Error") {
    return error_reply(status, message,
                       {static_cast<std::uint32_t>(error.code()), error.name(), title_of(error), error.what()});
}

/// A transaction that fails has the status 500, whatever the cause. Only these have another.
Reply reply_to_query(const Error& error) {
    switch (error.code()) {
    case ErrorCode::unknown_block_exception: return reply_to(error, 400, "Unknown Block");
    case ErrorCode::invalid_http_request: return reply_to(error, 400, "Invalid Request");
    case ErrorCode::account_query_exception: return reply_to(error, 400, "Account lookup");
    case ErrorCode::unsatisfied_authorization: return reply_to(error, 401, "UnAuthorized");
    default: return reply_to(error);
    }
}

/// What has been added to a profile.
std::vector<ProfileEntry> since(const std::vector<ProfileEntry>& before, std::vector<ProfileEntry> now) {
    const auto key = [](const ProfileEntry& entry) { return std::tie(entry.module, entry.function, entry.is_import); };
    for (ProfileEntry& entry : now) {
        const auto earlier = std::ranges::find(before, key(entry), key);
        if (earlier == before.end()) continue;
        entry.calls -= earlier->calls;
        entry.time -= earlier->time;
    }
    std::erase_if(now, [](const ProfileEntry& entry) { return entry.calls == 0 && entry.time.count() == 0; });
    std::ranges::sort(now, std::greater{}, &ProfileEntry::time);
    return now;
}

Json consoles_of(const Execution& execution) {
    return array_of(execution.actions, [](const ActionTrace& trace) {
        return object_of(
            {{"receiver", json_of(trace.receiver)},
             {"account", json_of(trace.action.account)},
             {"name", json_of(trace.action.name)},
             {"console", Json::string({reinterpret_cast<const char*>(trace.console.data()), trace.console.size()})}});
    });
}

}  // namespace

Json Api::send(const Json& packed, Sending how) {
    SignedTransaction transaction;
    std::optional<Execution> execution;
    const std::vector<ProfileEntry> profile = profiler_ != nullptr ? profiler_->entries() : std::vector<ProfileEntry>{};
    try {
        transaction = signed_transaction_from(packed, abis_);
        execution = producer_.submit(transaction, how.purpose);
    } catch (const std::invalid_argument& error) {
        fail(ErrorCode::packed_transaction_type_exception, error.what());
    } catch (const Error& error) {
        fail(ErrorCode::packed_transaction_type_exception, error.what());
    }
    latest_ = execution->receipt.input.id;
    // Sending a transaction again does not replace the report of the time that it ran.
    if (Report* const known = reports_.find(latest_); known == nullptr || !execution->actions.empty()) {
        Report report{consoles_of(*execution), std::move(execution->rows), execution->error};
        if (profiler_ != nullptr) report.profile = since(profile, profiler_->entries());
        known != nullptr ? void(*known = std::move(report)) : void(reports_.add(latest_, std::move(report)));
    }
    // A node has no trace for what it turns away before it starts on it.
    if (const std::optional<Error>& error = execution->error;
        error && (!how.traces_failure || error->code() == ErrorCode::tx_duplicate ||
                  error->code() == ErrorCode::expired_tx_exception))
        throw Error{error->code(), message_of(*execution)};
    Json reply = Json::object();
    reply.add("transaction_id", json_of(latest_)).add("processed", trace_json(*execution, abis_, how.nested));
    return reply;
}

Json Api::head() const {
    const HeaderState& head = producer_.chain().head;
    return object_of({{"head_block_num", json_of(head.header().number())},
                      {"head_block_id", json_of(head.id())},
                      {"head_block_time", slot_json(head.header().slot)}});
}

Json Api::advance_time(const Json& request) {
    if ((request.find("seconds") == nullptr) == (request.find("to") == nullptr))
        throw std::invalid_argument{"give either seconds or to"};
    const Time now = time_of(producer_.chain().head.header().slot);
    const Time ahead = request.find("to") != nullptr ? member<Time>(request, "to", "time_point") - now
                                                     : member<std::uint32_t>(request, "seconds", "uint32") * one_second;
    if (ahead < one_second / 2) throw std::invalid_argument{"time moves only forwards, by half a second or more"};
    producer_.advance(static_cast<std::uint64_t>(ahead / (one_second / 2)));
    return head();
}

Json Api::make_blocks(const Json& request) {
    constexpr std::uint32_t most = 100'000;
    const std::uint32_t count =
        request.find("count") == nullptr ? 1 : member<std::uint32_t>(request, "count", "uint32");
    if (count > most) throw std::invalid_argument{"count is over 100,000"};
    for (std::uint32_t made = 0; made < count; ++made) producer_.advance(1);
    return head();
}

Json Api::revert(const Json& request) {
    if (!producer_.revert(member<std::uint64_t>(request, "mark", "uint64")))
        throw std::invalid_argument{"there is no such mark"};
    return head();
}

Json Api::get_report(const Json& request) {
    const Digest id = request.find("id") == nullptr ? latest_ : member<Digest>(request, "id", "checksum256");
    const Report* const report = reports_.find(id);
    require(report != nullptr, ErrorCode::tx_not_found, "it is not among the last ", reports_kept, " transactions");
    const auto frame = [](const StackFrame& one) {
        return object_of({{"function", json_of(one.function)}, {"name", Json::string(one.name)}});
    };
    const auto entry = [](const ProfileEntry& one) {
        return object_of({{"account", Json::string(one.module)},
                          {"function", Json::string(one.function)},
                          {"calls", json_of(one.calls)},
                          {"time_us", json_of(std::int64_t{one.time.count() / 1000})}});
    };
    const std::optional<Error>& error = report->error;
    return object_of({
        {"id", json_of(id)},
        {"actions", report->actions},
        {"rows", rows_json(report->rows, [&](Name code) -> const abi::Abi& { return abis_.of(code); })},
        {"error", error ? object_of({{"name", Json::string(std::string{error->name()})},
                                     {"message", Json::string(error->what())}})
                        : Json{}},
        {"backtrace", error && error->trap() != nullptr ? array_of(error->trap()->backtrace, frame) : Json::array()},
        {"profile", profiler_ != nullptr ? array_of(report->profile, entry) : Json{}},
    });
}

std::optional<Reply> Api::route(std::string_view path, std::string_view body) {
    abis_.recheck();
    const auto ok = [](const Json& json) { return Reply{200, dump(json)}; };
    const auto accepted = [](const Json& json) { return Reply{202, dump(json)}; };
    if (const auto* const found = std::ranges::find(query_routes, path, &QueryRoute::path);
        found != std::end(query_routes))
        return ok(found->answer({producer_, abis_, request_of(body, found->needs_body)}));

    if (path == "/v1/chain/push_transaction") return accepted(send(request_of(body), {.nested = true}));
    if (path == "/v1/chain/send_transaction") return accepted(send(request_of(body), {}));
    if (path == "/v1/chain/send_transaction2") {
        const Json request = request_of(body);
        const bool traces =
            request.find("return_failure_trace") == nullptr || member<bool>(request, "return_failure_trace", "bool");
        return accepted(send(request["transaction"], {.traces_failure = traces}));
    }
    if (path == "/v1/chain/compute_transaction")
        return ok(send(request_of(body)["transaction"], {Purpose::try_out, true}));
    if (path == "/v1/chain/send_read_only_transaction")
        return ok(send(request_of(body)["transaction"], {Purpose::read_only}));

    if (path == "/v1/oribi/advance_time") return ok(advance_time(request_of(body)));
    if (path == "/v1/oribi/make_blocks") return ok(make_blocks(request_of(body, false)));
    if (path == "/v1/oribi/mark") return ok(head().add("mark", json_of(producer_.mark())));
    if (path == "/v1/oribi/revert") return ok(revert(request_of(body)));
    if (path == "/v1/oribi/get_report") return ok(get_report(request_of(body, false)));
    return std::nullopt;
}

Reply Api::handle(std::string_view path, std::string_view body) try {
    std::optional<Reply> reply = route(path, body);
    return reply ? std::move(*reply) : error_reply(404, "Not Found", {.detail = "Unknown Endpoint"});
} catch (const Error& error) {
    return path.starts_with("/v1/chain/get_") ? reply_to_query(error) : reply_to(error);
} catch (const std::invalid_argument& error) {
    return reply_to_query(Error{ErrorCode::invalid_http_request, error.what()});
} catch (const std::runtime_error& error) {
    // The disk is full, or memory. The chain is as it was.
    return reply_to(Error{ErrorCode::exception, error.what()});
}

}  // namespace oribi::node
