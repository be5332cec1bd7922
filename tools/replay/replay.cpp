#include "tools/replay/replay.hpp"

#include "tools/replay/block_runner.hpp"
#include "tools/replay/pipeline.hpp"
#include "tools/replay/scout.hpp"
#include "tools/replay/traces.hpp"

#include <fstream>

namespace oribi::replay {
namespace {

const Genesis& genesis_of(const BlockLog& log) {
    if (log.start().block != 1)
        log.file().reject(concat("the log starts at block ", log.start().block, ", not at genesis"));
    return *log.genesis();
}

/// Blocks on their way through the pipeline.
struct Batch {
    LogPosition start;
    BlockBatch input;
    ReceiptLog log;
    std::vector<AppliedBlock> applied;
};

class Replayer {
public:
    Replayer(const Engine& engine, const ReplayOptions& options)
        : options_{options}, log_{options.blocks}, contracts_{engine}, blocks_{state_, contracts_, genesis_of(log_)} {
        contracts_.while_waiting = [this] { return scout_.advance(executing_, scout_limit_); };
        check_first_block();
        if (!options.traces.empty()) open_traces();
    }

    ReplayResult run() {
        using Clock = std::chrono::steady_clock;
        const std::uint32_t last = options_.to.value_or(std::numeric_limits<std::uint32_t>::max());
        first_reported_ = std::max(options_.from.value_or(1), 1U);
        const std::uint32_t last_untimed =
            std::min(last, std::max(options_.time_after.value_or(0), first_reported_ - 1));
        scout_limit_ = last_untimed;
        run_to(std::min(last, first_reported_ - 1));
        run_to(last_untimed);
        contracts_.wait();

        result_.actions = 0;
        scout_limit_ = last;
        const Clock::time_point start = Clock::now();
        run_to(last);
        result_.seconds = std::chrono::duration<double>{Clock::now() - start}.count();
        result_.head = blocks_.head_number();
        result_.head_id = blocks_.head_id();
        if (options_.to && result_.head < last)
            log_.file().reject(concat("the log ends at block ", result_.head, ", before block ", last));
        if (traces_.is_open() && !traces_.flush()) fail_to_write();
        return result_;
    }

private:
    void check_first_block() {
        BlockBatch& batch = ring_.front().input;
        reader_.read(batch, 1);
        if (!batch.blocks.empty()) expect_hash(1, "id", batch.blocks.front().id, blocks_.head_id());
    }

    void open_traces() {
        std::error_code ignored;
        if (std::filesystem::equivalent(options_.traces, log_.file().path(), ignored))
            log_.file().reject("the traces would overwrite the log");
        traces_.open(options_.traces, std::ios::binary);
        if (!traces_) fail_to_write();
    }

    [[noreturn]] void fail_to_write() const {
        throw std::system_error{errno, std::generic_category(), options_.traces.string()};
    }

    void run_to(std::uint32_t last) {
        if (reader_.position.block > last) return;
        reporting_ = last >= first_reported_;
        run_pipeline({.decode = [&](std::size_t place) { return decode(ring_[place], last); },
                      .execute = [&](std::size_t place) { execute(ring_[place]); },
                      .verify = [&](std::size_t place) { verify(ring_[place]); }},
                     options_.threaded.value_or(has_second_core()));
    }

    bool decode(Batch& batch, std::uint32_t last) {
        batch.start = reader_.position;
        reader_.read(batch.input, last);
        return !batch.input.blocks.empty();
    }

    void execute(Batch& batch) {
        executing_ = batch.start;
        batch.applied.clear();
        batch.log.clear();
        batch.log.detailed = reporting_ && !options_.traces.empty();
        for (const Block& block : batch.input.blocks)
            batch.applied.push_back(blocks_.apply(block, batch.input.transactions_of(block), batch.log));
        result_.actions += batch.log.receipts.size();
        if (reporting_) result_.interpreted_actions += batch.log.interpreted;
    }

    void verify(const Batch& batch) {
        const ReceiptLog& log = batch.log;
        AppliedBlock before;
        for (std::size_t i = 0; i < batch.applied.size(); before = batch.applied[i++]) {
            const AppliedBlock& applied = batch.applied[i];
            const Header& header = batch.input.blocks[i].header;
            hasher_.digest(std::span{log.receipts}.first(applied.receipts_end).subspan(before.receipts_end),
                           applied.features);
            if (log.detailed) {
                const auto transactions =
                    std::span{log.transactions}.first(applied.transactions_end).subspan(before.transactions_end);
                write_traces({header.number(), transactions, before.receipts_end, log, hasher_.action_digests()});
            }
            expect_hash(header.number(), "action root", header.action_root, hasher_.root(Tree::legacy));
        }
    }

    void write_traces(const BlockTraces& traces) {
        json_.clear();
        append_traces(json_, traces);
        if (!(traces_ << json_)) fail_to_write();
    }

    const ReplayOptions& options_;
    const BlockLog log_;
    std::array<Batch, Stages::ring_size> ring_;
    std::uint32_t first_reported_ = 1;
    bool reporting_ = false;

    // For decoding and verifying.
    BlockReader reader_{log_, log_.start()};
    ReceiptHasher hasher_;
    std::ofstream traces_;
    std::string json_;

    // For executing.
    State state_;
    Contracts contracts_;
    BlockRunner blocks_;
    Scout scout_{log_, contracts_};
    LogPosition executing_;
    std::uint32_t scout_limit_ = 0;
    ReplayResult result_;
};

}  // namespace

ReplayResult replay(const Engine& engine, const ReplayOptions& options) {
    return std::make_unique<Replayer>(engine, options)->run();
}

}  // namespace oribi::replay
