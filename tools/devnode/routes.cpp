#include "tools/devnode/routes.hpp"

#include <ranges>

namespace oribi::devnode {
namespace {

using namespace chain;

/// What has been added to a profile.
std::vector<ProfileEntry> since(const std::vector<ProfileEntry>& before, std::vector<ProfileEntry> now) {
    const auto key = [](const ProfileEntry& entry) { return std::tie(entry.module, entry.function, entry.is_import); };
    for (ProfileEntry& entry : now) {
        const auto earlier = std::ranges::find(before, key(entry), key);
        if (earlier == before.end()) continue;
        entry.calls -= earlier->calls;
        entry.time -= earlier->time;
        entry.fuel -= earlier->fuel;
    }
    std::erase_if(
        now, [](const ProfileEntry& entry) { return entry.calls == 0 && entry.time.count() == 0 && entry.fuel == 0; });
    std::ranges::sort(now, std::greater{}, [](const ProfileEntry& entry) { return std::pair{entry.time, entry.fuel}; });
    return now;
}

/// A transaction's line in the log.
std::string summary_of(const Execution& execution, api::Purpose purpose) {
    constexpr std::size_t longest_message = 200;
    std::string text = concat("transaction ", to_hex(execution.view.id));
    if (const ActionList& actions = execution.receipt.input.view.actions; !actions.empty()) {
        const Action first = *actions.begin();
        text += concat(" (", first.account, "::", first.name,
                       actions.size() > 1 ? concat(" and ", actions.size() - 1, " more") : "", ")");
    }
    if (const std::optional<Error>& error = execution.error)
        return concat(text, " failed: ", error->name(), ": ",
                      std::string_view{error->what()}.substr(0, longest_message));
    const Expense& expense = execution.expense.value();
    return concat(text,
                  purpose == api::Purpose::keep ? concat(" is in block ", execution.view.block) : " was only tried",
                  ": ", expense.cpu, " us of CPU, ", expense.net, " bytes of NET");
}

}  // namespace

std::span<const Routes::OwnRoute> Routes::own_routes() {
    static constexpr OwnRoute routes[] = {
        {"/v1/oribi/advance_time", &Routes::advance_time},
        {"/v1/oribi/make_blocks", &Routes::make_blocks},
        {"/v1/oribi/mark", &Routes::mark},
        {"/v1/oribi/revert", &Routes::revert},
        {"/v1/oribi/get_report", &Routes::get_report},
        {"/v1/oribi/set_row", &Routes::set_row},
        {"/v1/oribi/erase_row", &Routes::erase_row},
        {"/v1/oribi/set_code", &Routes::set_code},
        {"/v1/oribi/set_key", &Routes::set_key},
        {"/v1/oribi/impersonate", &Routes::impersonate},
        {"/v1/producer/pause", &Routes::pause, 201},
        {"/v1/producer/resume", &Routes::resume, 201},
        {"/v1/producer/paused", &Routes::paused, 201},
        {"/v1/producer/get_supported_protocol_features", &Routes::get_supported_protocol_features, 201},
        {"/v1/producer/get_scheduled_protocol_feature_activations", &Routes::get_scheduled_protocol_feature_activations,
         201},
        {"/v1/producer/schedule_protocol_feature_activations", &Routes::schedule_protocol_feature_activations, 201},
        {"/v1/producer/get_integrity_hash", &Routes::get_integrity_hash, 201},
        {"/v1/producer/create_snapshot", &Routes::create_snapshot, 201},
    };
    return routes;
}

api::Reply Routes::answer(const net::HttpRequest& request) try {
    if (const api::Route* const route = api::find_route(request.path)) {
        chain_.catch_up();
        return chain_api_.answer(*route, request.body);
    }
    if (request.path == "/v1/node/get_supported_apis") {
        const auto paths = own_routes() | std::views::transform(&OwnRoute::path);
        return api::supported_apis(std::vector<std::string_view>{paths.begin(), paths.end()});
    }
    const auto own = std::ranges::find(own_routes(), request.path, &OwnRoute::path);
    if (own == own_routes().end()) return api::unknown_endpoint();
    // Any page can make a browser GET. Scripts for nodeos GET its routes too, so those are refused only to a page.
    if (!request.is_post && (request.is_from_foreign_page || request.path.starts_with("/v1/oribi/")))
        return {405, api::refusal_json(405, "Method Not Allowed", "use POST")};
    const Json body = api::parse_request(request.body, api::Takes::anything);
    JsonWriter out{JsonWriter::Dialect::nodeos};
    chain_.catch_up();
    (this->*own->answer)(api::Fields{body}, out);
    return {own->status, std::move(out.text)};
} catch (const std::exception&) {
    return api::reply_to_exception();
}

Blob Routes::block(std::uint32_t number) {
    if (number == chain_.head().number() + 1) chain_.seal();
    return chain_.blocks().find(number);
}

// No rival can come, so every block before the head is as good as irreversible.
api::BlockStamp Routes::irreversible() const {
    const Header& head = chain_.head().header();
    return {head.previous, from_bytes<BlockSlot>(chain_.blocks().find(head.number() - 1))};
}

void Routes::submit(const PackedTransaction& transaction, api::Purpose purpose, ChainView& view,
                    const std::function<void(const Execution&)>& report) {
    std::vector<ProfileEntry> profile;
    // `onblock` is no part of the transaction's profile.
    const auto on_start = [&] {
        if (profiler_ != nullptr) profile = profiler_->entries();
    };
    const ChainOptions& options = chain_.options();
    std::vector<RowChange> rows;
    if (purpose == api::Purpose::read_only) on_start();
    const Execution execution =
        purpose == api::Purpose::read_only
            ? view.read(transaction, chain_.next_slot(), {.time = options.timeout, .tariff = options.tariff})
            : chain_.submit(transaction,
                            purpose == api::Purpose::keep ? OpenBlock::Keep::if_it_succeeds : OpenBlock::Keep::never,
                            rows, on_start);
    options.log(LogLevel::info, summary_of(execution, purpose));
    keep_report(execution, std::move(rows), profile);
    report(execution);
}

void Routes::keep_report(const Execution& execution, std::vector<RowChange> rows,
                         const std::vector<ProfileEntry>& profile_before) {
    using Field = abi::TraceField;
    static constexpr abi::TraceMember form[] = {{"receiver", Field::receiver},
                                                {"account", Field::account},
                                                {"name", Field::name},
                                                {"console", Field::console},
                                                {"cost", Field::expense}};
    latest_ = execution.view.id;
    // Sending a transaction again does not replace the report of the time that it ran.
    if (execution.view.actions.empty() && reports_.find(latest_) != nullptr) return;

    JsonWriter out;
    abi::TraceWriter writer{out, execution.view, abi_of_, abi::Style::oribi};
    out.array([&] {
        for (const ActionTrace& trace : execution.view.actions)
            if (trace.receipt || trace.failure) out.object([&] { writer.add(trace, form); });
    });
    std::size_t bytes = out.text.size();
    for (const RowChange& row : rows)
        bytes += sizeof row + (row.before ? row.before->size() : 0) + (row.after ? row.after->size() : 0);
    Report report{std::move(out.text), std::move(rows), execution.error, execution.expense.value()};
    if (profiler_ != nullptr) report.profile = since(profile_before, profiler_->entries());
    reports_.erase(latest_);
    reports_.add(latest_, std::move(report), 1 + bytes / report_bytes);
}

}  // namespace oribi::devnode
