#include "tools/devnode/restore.hpp"

#include "tools/devnode/edits.hpp"

namespace oribi::devnode {
namespace {

using namespace chain;

/// A block of the first form of the folder does not say whether its `onblock` was given up, and a clock cannot tell. So
/// each outcome is tried until the roots agree.
enum class Onblock : std::uint8_t { timed, skipped, awaited, none_left };

Onblock after(Onblock tried) { return static_cast<Onblock>(static_cast<int>(tried) + 1); }

std::optional<Fault> apply_with(Controller& controller, const BlockBatch& batch, Onblock outcome,
                                std::chrono::nanoseconds patience) {
    constexpr int far_longer = 12;
    const Block& block = batch.blocks.at(0);
    LocalChanges changes = LocalChanges::of(block);
    changes.skips_onblock |= outcome == Onblock::skipped;
    const Bounds bounds = outcome == Onblock::timed ? Bounds{patience} : Bounds{far_longer * patience, ~std::size_t{0}};
    return controller.apply(block, batch.transactions_of(block),
                            changes.intervention(controller.actions().block, bounds));
}

}  // namespace

void restore_blocks(Controller& controller, const BlockLog& log, std::chrono::nanoseconds patience) try {
    BlockBatch batch;
    BlockReader reader{log, controller.head().number() + 1};
    Onblock previous = Onblock::awaited, outcome = Onblock::timed;
    while (controller.head().number() < log.last()) {
        const std::uint32_t number = controller.head().number() + 1;
        if (reader.position.block != number) reader.position = {number};
        reader.read(batch, number);
        const std::optional<Fault> fault = apply_with(controller, batch, outcome, patience);
        if (!fault) {
            controller.commit_through(number - 1);
            previous = std::exchange(outcome, Onblock::timed);
        } else if (fault->rule == Rule::finality_root && previous != Onblock::awaited) {
            // Under Savanna it is the next block that shows a wrong outcome.
            controller.pop();
            outcome = after(std::exchange(previous, Onblock::awaited));
        } else {
            outcome = after(outcome);
            if (outcome == Onblock::none_left) throw Divergence{*fault};
        }
    }
    controller.commit_through(controller.head().number());
} catch (const Divergence& divergence) {
    log.reject(concat("it is damaged, or needs other options: ", divergence.what()));
} catch (const Error& error) {
    log.reject(concat("block ", controller.head().number() + 1, ": ", error.what()));
}

}  // namespace oribi::devnode
