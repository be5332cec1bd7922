#include "tools/abi/trace_json.hpp"

#include "support/text.hpp"

namespace oribi::abi {
namespace {

using namespace chain;

void write_action_with(JsonWriter& out, const Action& action, const auto& write_data) {
    out.object([&] {
        out.add("account", action.account).add("name", action.name).key("authorization").list(action.authorization);
        out.add("data", write_data).add("hex_data", action.data);
    });
}

}  // namespace

void TraceWriter::add(const ActionTrace& trace, std::span<const TraceMember> form) {
    for (const auto& [key, field] : form) out_.add(key, [&, field = field] { write(trace, field); });
}

void TraceWriter::write_data(const Action& action) {
    if (decoded_ == nullptr || decoded_->account != action.account || decoded_->name != action.name ||
        !std::ranges::equal(decoded_->data, action.data)) {
        JsonWriter data;
        abi_of_(action.account).write(data, &Abi::actions, action.name, action.data, style_);
        data_ = std::move(data.text);
        decoded_ = &action;
    }
    out_.raw(data_);
}

void TraceWriter::write(const ActionTrace& trace, TraceField field) {
    const Action& action = trace.action;
    switch (field) {
    case TraceField::receiver: out_.value(trace.receiver); break;
    case TraceField::account: out_.value(action.account); break;
    case TraceField::name: out_.value(action.name); break;
    case TraceField::authorization: out_.list(action.authorization); break;
    case TraceField::data: write_data(action); break;
    case TraceField::hex_data: out_.value(action.data); break;
    case TraceField::action: write_action_with(out_, action, [&] { write_data(action); }); break;
    case TraceField::receipt:
        if (trace.receipt)
            write_receipt(out_, transaction_.receipts[*trace.receipt], transaction_.action_digests[*trace.receipt]);
        else
            out_.value(nullptr);
        break;
    case TraceField::console: out_.value(text_in(trace.console)); break;
    case TraceField::hex_console: out_.value(trace.console); break;
    case TraceField::result:
        if (result_of(trace).empty())
            out_.value(nullptr);
        else
            abi_of_(trace.receiver).write(out_, &Abi::action_results, action.name, result_of(trace), style_);
        break;
    case TraceField::hex_result: out_.value(result_of(trace)); break;
    case TraceField::ram_deltas:
        out_.objects(trace.ram_deltas, [&](RamDelta delta) {
            out_.add("account", Name{delta.account}).add("delta", std::int64_t{delta.bytes});
        });
        break;
    case TraceField::context_free: out_.value(trace.context_free); break;
    case TraceField::depth: out_.value(trace.depth); break;
    case TraceField::microseconds:
        out_.value(std::chrono::round<std::chrono::microseconds>(trace.elapsed).count());
        break;
    case TraceField::expense: write_expense(out_, trace.expense); break;
    case TraceField::ordinal: out_.value(&trace - transaction_.actions.data() + 1); break;
    case TraceField::creator_ordinal: out_.value(trace.creator); break;
    case TraceField::transaction_id: out_.value(transaction_.id); break;
    case TraceField::block: out_.value(transaction_.block); break;
    case TraceField::block_time: out_.value(slot_json(transaction_.slot)); break;
    }
}

void write_expense(JsonWriter& out, const Expense& expense) {
    out.object([&] {
        out.add("fuel", expense.fuel).add("cpu_us", expense.cpu);
        out.add("net_bytes", expense.net).add("ram_bytes", expense.ram);
    });
}

void write_receipt(JsonWriter& out, const ActionReceipt& receipt, const Digest& action_digest) {
    out.object([&] {
        out.add("receiver", receipt.receiver).add("act_digest", action_digest);
        out.add("global_sequence", receipt.global_sequence).add("recv_sequence", receipt.recv_sequence);
        out.key("auth_sequence").array([&] {
            for (const AuthSequence entry : receipt.auth_sequence)
                out.array([&] { out.value(Name{entry.actor}).value(std::uint64_t{entry.sequence}); });
        });
        out.add("code_sequence", receipt.code_sequence).add("abi_sequence", receipt.abi_sequence);
    });
}

void write_action(JsonWriter& out, const Action& action, const Abi& abi) {
    write_action_with(out, action, [&] { abi.write(out, &Abi::actions, action.name, action.data, Style::nodeos); });
}

}  // namespace oribi::abi
