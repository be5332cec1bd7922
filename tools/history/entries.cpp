#include "tools/history/entries.hpp"

#include "executor/antelope/coded_error.hpp"
#include "tools/abi/key_text.hpp"

namespace oribi::history {
namespace {

using namespace chain;

/// A node's debug mode has the times that it measured. Without them, every replay writes the same entries.
constexpr std::int64_t no_time = 0;

class TracePacker {
public:
    TracePacker(Buffer& out, const BlockTraces& traces, bool debug_mode)
        : out_{out}, traces_{traces}, debug_mode_{debug_mode} {}

    /// `signed_form` is what the block holds of an input transaction.
    void write(const TransactionTrace& trace, const TransactionReceipt* signed_form) {
        // The status of a failure moves to the transaction that failed, and `onerror` shows its own.
        write_execution(trace, trace.status == Status::soft_fail ? Status::executed : trace.status);
        pack(out_, trace.cause != nullptr);
        if (!trace.cause) return write_header(trace.transaction, signed_form);
        write_execution(*trace.cause, trace.status);
        pack(out_, false);
        write_header(trace.cause->transaction, nullptr);
        pack(out_, false);
    }

private:
    void write_execution(const TransactionTrace& trace, Status status) {
        pack(out_, version<0>, trace.id, status, static_cast<std::uint32_t>(trace.billed.cpu));
        pack_count(out_, trace.billed.net / net_word);
        pack(out_, no_time, trace.net_used, trace.deferred);
        const TransactionView view = traces_.view_of(trace);
        const std::span<const ActionTrace> actions = view.actions;
        pack_count(out_, actions.size());
        for (std::uint32_t i = 0; i < actions.size(); ++i) write_action(view, actions[i], i + 1);
        pack(out_, trace.ram_delta.has_value());
        if (trace.ram_delta) out_.append(&*trace.ram_delta, sizeof(RamDelta));
        write_failure(trace.failure);
    }

    void write_action(const TransactionView& view, const ActionTrace& action, std::uint32_t number) {
        pack(out_, version<1>, VarUint{number}, VarUint{action.creator}, action.receipt.has_value());
        Bytes returned;
        if (action.receipt) {
            const ActionReceipt& receipt = view.receipts[*action.receipt];
            pack(out_, version<0>, receipt.receiver, view.action_digests[*action.receipt], receipt.global_sequence,
                 receipt.recv_sequence, receipt.auth_sequence, receipt.code_sequence, receipt.abi_sequence);
            returned = receipt.return_value;
        }
        pack(out_, action.receiver, action.action, action.context_free, no_time, debug_mode_ ? action.console : Bytes{},
             action.ram_deltas);
        write_failure(action.failure);
        pack(out_, returned);
    }

    /// Outside the debug mode a node gives one letter for any message, and one code for all that are reserved.
    void write_failure(const std::optional<Failure>& failure) {
        pack(out_, failure.has_value());
        std::optional<std::uint64_t> code = failure ? failure->code : std::nullopt;
        if (failure && debug_mode_) {
            pack(out_, failure->message);
        } else if (failure) {
            pack(out_, std::string{"Y"});
            if (code) code = std::min(*code, antelope::first_reserved_code);
        }
        pack(out_, code);
    }

    /// All of a transaction but its actions.
    void write_header(const Transaction& t, const TransactionReceipt* signed_form) {
        pack(out_, true, version<0>, t.expiration, t.ref_block_num, t.ref_block_prefix, VarUint{t.max_net_usage_words},
             t.max_cpu_usage_ms, VarUint{t.delay_sec}, t.extensions);
        const PackedTransaction packed = signed_form != nullptr ? *signed_form->packed : PackedTransaction{};
        const Bytes data = signed_form != nullptr ? signed_form->input.context_free_data : Bytes{};
        pack(out_, VarUint{packed.signature_count}, Verbatim{packed.signatures},
             data.empty() ? std::vector<Bytes>{} : from_bytes<std::vector<Bytes>>(data));
    }

    Buffer& out_;
    const BlockTraces& traces_;
    bool debug_mode_;
};

}  // namespace

void pack_traces(Buffer& out, const BlockTraces& traces, bool debug_mode) {
    const std::span<const TransactionReceipt> entries = traces.entries;
    const std::span<const TransactionTrace> listed = traces.transactions.last(entries.size());
    // A node finds a trace by its id. Deferred transactions could once repeat an id, and then each shows the last
    // trace.
    std::map<Digest, std::size_t> last_with_id;
    if (!std::ranges::all_of(entries, [](const TransactionReceipt& entry) { return entry.packed.has_value(); }))
        for (std::size_t i = 0; i < entries.size(); ++i) last_with_id[entries[i].input.id] = i;

    TracePacker packer{out, traces, debug_mode};
    pack_count(out, traces.transactions.size());
    if (traces.transactions.size() != listed.size()) packer.write(traces.transactions.front(), nullptr);
    for (std::size_t i = 0; i < entries.size(); ++i) {
        const std::size_t shown = last_with_id.empty() ? i : last_with_id.at(entries[i].input.id);
        packer.write(listed[shown], entries[shown].packed ? &entries[shown] : nullptr);
    }
}

void pack_finality(Buffer& out, const FinalityRecord& record, const Digest& action_root) {
    const Commitments& c = record.commitments;
    pack(out, finality_version, record.active_generation, action_root, c.reversible_root, c.claimed, c.claimed_digest,
         c.claimed_slot, c.base_digest, record.newly_pending.has_value());
    if (const std::optional<FinalizerPolicy>& policy = record.newly_pending) {
        pack(out, policy->generation, policy->threshold);
        pack_count(out, policy->finalizers.size());
        for (const Finalizer& finalizer : policy->finalizers)
            pack(out, finalizer.description, finalizer.weight, abi::bls_text("PUB", finalizer.key));
    }
    pack(out, record.next_generation);
}

}  // namespace oribi::history
