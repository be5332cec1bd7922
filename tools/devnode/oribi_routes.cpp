// The routes under `/v1/oribi`.

#include "tools/devnode/backtrace.hpp"
#include "tools/devnode/routes.hpp"

namespace oribi::devnode {

using namespace chain;

void Routes::add_head(JsonWriter& out) const {
    const HeaderState& head = chain_.head();
    out.add("head_block_num", head.number())
        .add("head_block_id", head.id())
        .add("head_block_time", abi::slot_json(head.header().slot));
}

void Routes::advance_time(const api::Fields& request, JsonWriter& out) {
    request.allow_only({"seconds", "to"});
    if (request.has("seconds") == request.has("to")) throw std::invalid_argument{"give either seconds or to"};
    // The transactions of the open block have seen its time.
    const Time now = time_of(chain_.has_open_block() ? chain_.next_slot() : chain_.head().header().slot);
    const Time to = request.has("to") ? request.value<Time>("to", "time_point")
                                      : now + request.value<std::uint32_t>("seconds", "uint32") * one_second;
    if (to < now + one_second / 2) throw std::invalid_argument{"time moves only forwards, by half a second or more"};
    chain_.advance_to(slot_of(std::min(to, time_of(~BlockSlot{0}))));
    out.object([&] { add_head(out); });
}

void Routes::make_blocks(const api::Fields& request, JsonWriter& out) {
    constexpr std::uint32_t most = 100'000;
    request.allow_only({"count"});
    const std::uint32_t count = request.has("count") ? request.value<std::uint32_t>("count", "uint32") : 1;
    if (count > most) throw std::invalid_argument{"count is over 100,000"};
    chain_.make_blocks(count);
    out.object([&] { add_head(out); });
}

void Routes::mark(const api::Fields& request, JsonWriter& out) {
    request.allow_only({});
    const std::uint64_t number = chain_.mark();
    out.object([&] { add_head(out.add("mark", number)); });
}

// The reply of `mark` may be sent back as it is.
void Routes::revert(const api::Fields& request, JsonWriter& out) {
    request.allow_only({"mark", "head_block_num", "head_block_id", "head_block_time"});
    if (!chain_.revert(request.value<std::uint64_t>("mark", "uint64")))
        throw std::invalid_argument{"there is no such mark"};
    out.object([&] { add_head(out); });
}

void Routes::get_report(const api::Fields& request, JsonWriter& out) {
    request.allow_only({"id"});
    const Digest id = request.has("id") ? request.value<Digest>("id", "checksum256") : latest_;
    const Report* const report = reports_.find(id);
    if (report == nullptr) fail(ErrorCode::tx_not_found, "it is not among the last ", reports_kept, " transactions");
    const std::optional<Error>& error = report->error;
    out.object([&] {
        out.add("id", id).key("actions").raw(report->actions);
        write_rows(out.key("rows"), report->rows, abi_of_);
        error ? out.key("error").object([&] { out.add("name", error->name()).add("message", error->what()); })
              : out.add("error", nullptr);
        write_backtrace(out.key("backtrace"), backtrace_of(error, engine_));
        abi::write_expense(out.key("cost"), report->expense);
        if (profiler_ == nullptr) return void(out.add("profile", nullptr));
        out.key("profile").objects(report->profile, [&](const ProfileEntry& entry) {
            out.add("account", entry.module)
                .add("function", entry.function)
                .add("calls", entry.calls)
                .add("fuel", entry.fuel)
                .add("time_us", entry.time.count() / 1000);
        });
    });
}

}  // namespace oribi::devnode
