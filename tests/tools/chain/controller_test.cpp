#include "support/text.hpp"
#include "tests/support/wat.hpp"
#include "tests/tools/chain/recorded.hpp"
#include "tools/bench/chain_maker.hpp"
#include "tools/chain/blocks/block_log.hpp"
#include "tools/chain/chain_view.hpp"
#include "tools/chain/snapshot/snapshot.hpp"

#include <future>
#include <random>

namespace oribi::chain {
namespace {

/// Walks the recorded chain back and forth, and leaves it for branches of its own.
class wandering : public testing::Test {
protected:
    static constexpr std::uint32_t first = 110;

    /// A block, and the hash that a replay with no undo has after it.
    struct Step {
        BlockBatch batch;
        Digest hash{};
    };

    wandering() {
        Controller straight = start();
        BlockReader reader{log, first + 1};
        while (straight.head().number() < log.last()) {
            Step& step = recorded.emplace_back();
            reader.read(step.batch, reader.position.block);
            execute(straight, step.batch);
            step.hash = integrity_hash(straight.chain());
        }
    }

    Controller start() { return {load_snapshot(test::history_snapshot(first)), contracts, Validation::own_blocks}; }

    static void execute(Controller& controller, const BlockBatch& batch) {
        ReceiptLog receipts;
        const Block& block = batch.blocks.at(0);
        controller.verify(controller.execute(
            block, batch.transactions, check_header(controller.head(), block, controller.validation).state, receipts));
    }

    Step& after(std::uint32_t block) { return recorded.at(block - first); }

    /// Builds a block with some of the transactions that the recorded chain has next.
    void build_rival(Controller& controller, Step& step) {
        const std::uint32_t head = controller.head().number();
        const std::unique_ptr<OpenBlock> open = controller.build(controller.head().header().slot + 1 + below(20));
        for (std::uint32_t block = head; block < std::min(head + 20, log.last()); ++block)
            for (const TransactionReceipt& receipt : after(block).batch.transactions)
                if (receipt.packed && below(3) != 0)
                    rival_transactions += !open->push(*receipt.packed, checks::replay, receipt.cost()).error;
        open->seal(sign_with_development_key, {}, [&](const Block& block, Receipts receipts) {
            Reader in{step.batch.bytes = block_bytes(block, receipts)};
            BlockDecoder{}.expand(step.batch.blocks.emplace_back(BlockDecoder::split(in, step.batch)), step.batch);
        });
        step.hash = integrity_hash(controller.chain());
    }

    std::uint32_t below(std::uint32_t bound) { return random() % bound; }

    Engine engine{{.strategy = Strategy::baseline}};
    Contracts contracts{engine};
    BlockLog log{test::recorded_history};
    std::deque<Step> recorded;
    std::mt19937 random;
    std::uint32_t rival_transactions = 0;
};

TEST_F(wandering, a_controller_always_has_the_hash_of_a_straight_replay) {
    ASSERT_EQ(to_hex(recorded.back().hash), test::history_hash(log.last()));
    std::set<Era> eras_of_rivals;
    for (const std::uint32_t seed : {1, 2, 3}) {
        random.seed(seed);
        Controller controller = start();
        Controller straight = start();
        std::deque<Step> rivals;
        const auto pop = [&] {
            controller.pop();
            if (!rivals.empty()) rivals.pop_back();
        };
        while (controller.head().number() < log.last() || !rivals.empty()) {
            const std::uint32_t head = controller.head().number(), shared = head - rivals.size(), choice = below(20);
            if (choice == 0) {
                controller.commit_through(shared - below(10));
            } else if (choice < 3 && head < log.last()) {
                eras_of_rivals.insert(controller.head().next_era());
                Step& step = rivals.emplace_back();
                build_rival(controller, step);
                controller.pop();
                ASSERT_FALSE(controller.apply(step.batch.blocks.at(0), step.batch.transactions));
            } else if (choice == 3 || !rivals.empty()) {
                for (std::uint32_t count = 1 + below(6);
                     count != 0 && controller.head().number() > controller.committed().number(); --count)
                    pop();
            } else {
                const BlockBatch& next = after(head).batch;
                const std::optional<Fault> fault = controller.apply(next.blocks.at(0), next.transactions);
                ASSERT_FALSE(fault) << to_string(*fault);
            }
            const std::uint32_t now = controller.head().number();
            if (now > first)
                ASSERT_EQ(integrity_hash(controller.chain()), (rivals.empty() ? after(now - 1) : rivals.back()).hash)
                    << "seed " << seed << ", block " << now;

            // One branch of each walk is also replayed from the start.
            if (rivals.size() < 2 || now < 300 * seed + 100 || straight.head().number() != first) continue;
            while (straight.head().number() < now - rivals.size())
                execute(straight, after(straight.head().number()).batch);
            for (const Step& step : rivals) execute(straight, step.batch);
            ASSERT_EQ(integrity_hash(straight.chain()), rivals.back().hash);
        }
    }
    EXPECT_EQ(eras_of_rivals.size(), 3);
    EXPECT_GT(rival_transactions, 100);
}

TEST_F(wandering, a_committed_block_cannot_be_popped_and_later_ones_can) {
    Controller controller = start();
    for (std::uint32_t block = first; block < first + 5; ++block)
        ASSERT_FALSE(controller.apply(after(block).batch.blocks.at(0), after(block).batch.transactions));
    controller.commit_through(first + 3);
    controller.pop();
    controller.pop();
    EXPECT_THROW(controller.pop(), std::logic_error);
    EXPECT_EQ(integrity_hash(controller.chain()), after(first + 2).hash);
}

TEST(chain_view, readers_on_two_threads_see_the_same_chain) {
    // With data it stores a row under that key. With none it prints the sum of the keys. `onblock` has more data.
    const Blob summing = test::wat(R"((import "env" "read_action_data" (func $read (param i32 i32) (result i32)))
        (import "env" "db_store_i64" (func $store (param i64 i64 i64 i64 i32 i32) (result i32)))
        (import "env" "db_find_i64" (func $find (param i64 i64 i64 i64) (result i32)))
        (import "env" "db_next_i64" (func $next (param i32 i32) (result i32)))
        (import "env" "printui" (func $print (param i64))) (memory 1)
        (func (export "apply") (param $self i64) (param i64 i64) (local $size i32) (local $row i32) (local $sum i64)
          (local.set $size (call $read (i32.const 0) (i32.const 9)))
          (if (i32.eq (local.get $size) (i32.const 8)) (then
            (drop (call $store (i64.const 1) (i64.const 1) (local.get $self) (i64.load (i32.const 0)) (i32.const 0) (i32.const 8)))))
          (br_if 0 (local.get $size))
          (local.set $row (call $find (local.get $self) (i64.const 1) (i64.const 1) (i64.const 0)))
          (loop (if (i32.ge_s (local.tee $row (call $next (local.get $row) (i32.const 16))) (i32.const 0)) (then
            (local.set $sum (i64.add (local.get $sum) (i64.load (i32.const 16)))) (br 1))))
          (call $print (local.get $sum))))");
    const test::TempDir folder;
    const Engine engine{{.strategy = Strategy::baseline}};
    ChainMaker maker{engine, folder / "blocks.log"};
    maker.set_code(summing);
    std::array views{ChainView{maker.chain(), engine}, ChainView{maker.chain(), engine}};
    const Blob action = to_bytes(Action{system_account, "sum"_n});
    const Blob sum = serialize({.actions = {action, 1}});

    for (std::uint64_t rows = 0; rows < 200;) {
        do maker.push("put"_n, to_bytes(rows));
        while (++rows % 20 != 0);
        maker.finish_block();
        const Digest hash = integrity_hash(maker.chain());
        const auto read = [&](ChainView& view) {
            for (int round = 0; round < 20; ++round) {
                const Execution execution =
                    view.read({.transaction = sum}, view.head().header().slot + 1, {std::chrono::minutes{1}});
                ASSERT_FALSE(execution.error) << execution.error->what();
                EXPECT_EQ(text_in(execution.view.actions[0].console), std::to_string(rows * (rows - 1) / 2));
            }
            EXPECT_EQ(integrity_hash(view.chain()), hash);
        };
        std::future<void> other = std::async(std::launch::async, read, std::ref(views[1]));
        read(views[0]);
        other.get();
    }
}

}  // namespace
}  // namespace oribi::chain
