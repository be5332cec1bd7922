#include "tools/chain/controller.hpp"

#include "tools/chain/open_block.hpp"

namespace oribi::chain {

Controller::Controller(std::unique_ptr<ChainState> chain, Contracts& contracts, Validation validation)
    : validation{validation},
      chain_{std::move(chain)},
      runner_{chain_->state, contracts},
      verifier_{head(), chain_->finality, observers_} {}

std::optional<Fault> Controller::apply(const Block& block, Receipts receipts, const Intervention& intervention) try {
    CheckedHeader checked = check_header(head(), block, validation);
    if (checked.endorsement)
        if (std::optional<Fault> fault = verify_signatures(block, *checked.endorsement)) return fault;
    return apply(block, receipts, std::move(checked.state), intervention);
} catch (const Divergence& divergence) {
    return divergence.fault;
}

std::optional<Fault> Controller::apply(const Block& block, Receipts receipts, SharedHeaderState header,
                                       const Intervention& intervention) try {
    log_.clear();
    log_.detail = detail;
    Session session{chain_->state};
    accept(run(block, receipts, std::move(header), intervention, log_), session);
    return std::nullopt;
} catch (const Divergence& divergence) {
    return divergence.fault;
}

ExecutedBlock Controller::execute(const Block& block, Receipts receipts, SharedHeaderState header, ReceiptLog& log) {
    commit_through(head().number());
    ExecutedBlock executed = run(block, receipts, std::move(header), {}, log);
    chain_->head = executed.header;
    return executed;
}

ExecutedBlock Controller::run(const Block& block, Receipts receipts, SharedHeaderState header,
                              const Intervention& intervention, ReceiptLog& log) {
    BlockCheck{block.header.number()}.equal(Rule::previous_id, block.header.previous, head().id());
    const std::size_t first_receipt = log.receipts.size(), first_trace = log.transactions.size();
    runner_.open(head(), *header, block.header, intervention, log);
    runner_.apply(receipts, validation == Validation::everything ? checks::validate : checks::replay, log);
    runner_.close(head(), *header, validation);
    return {&block,
            receipts,
            std::move(header),
            &log,
            first_receipt,
            log.receipts.size() - first_receipt,
            first_trace,
            log.transactions.size() - first_trace};
}

void Controller::accept(const ExecutedBlock& executed, Session& session) {
    Reversible& added =
        reversible_.emplace_back(Reversible{std::exchange(chain_->head, executed.header), chain_->finality});
    try {
        verifier_.verify(executed);
    } catch (...) {
        chain_->head = std::move(added.parent);
        chain_->finality = std::move(added.parent_finality);
        reversible_.pop_back();
        throw;
    }
    added.undo = session.keep_reversibly();
}

std::unique_ptr<OpenBlock> Controller::build(BlockSlot slot, std::vector<Digest> features,
                                             const Intervention& intervention) {
    return std::make_unique<OpenBlock>(*this, slot, std::move(features), intervention);
}

void Controller::pop() {
    if (reversible_.empty()) throw std::logic_error{"a committed block cannot be popped"};
    Reversible& last = reversible_.back();
    chain_->state.undo(std::move(last.undo));
    chain_->finality = std::move(last.parent_finality);
    const SharedHeaderState popped = std::exchange(chain_->head, std::move(last.parent));
    reversible_.pop_back();
    verifier_.confirmed = std::min(verifier_.confirmed, head().number());
    for (Observer* const observer : observers_) observer->on_popped(*popped);
}

void Controller::commit_through(std::uint32_t block) noexcept {
    for (; !reversible_.empty() && reversible_.front().parent->number() < block; reversible_.pop_front())
        chain_->state.commit(std::move(reversible_.front().undo), reversible_.front().parent->header().slot);
}

}  // namespace oribi::chain
