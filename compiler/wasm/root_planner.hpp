#pragma once

#include "compiler/wasm/reader.hpp"
#include "compiler/wasm/roots.hpp"

namespace oribi::wasm {

/// Makes the `Roots` of one function after another, from what the validator does to their traced operands and locals.
/// An operand is saved at most once and restored at most once, so the plan is in proportion to the code.
class RootPlanner {
public:
    /// `in` gives the site of each later call.
    void begin(const Reader& in) noexcept {
        in_ = &in;
        heights_.clear();
        saved_ = 0;
        allocates_ = calls_ = false;
        roots_ = {};
    }

    void read_local(std::uint32_t local) { roots_.locals.push_back(local); }

    void push(std::size_t height) { heights_.push_back(static_cast<std::uint32_t>(height)); }
    [[gnu::noinline]] void pop() {
        if (saved_ == heights_.size()) note(Roots::Note::Kind::restore, heights_.back(), --saved_);
        heights_.pop_back();
    }
    /// Forgets the operands from this height up.
    void discard(std::size_t height) noexcept {
        while (!heights_.empty() && heights_.back() >= height) heights_.pop_back();
        saved_ = std::min(saved_, static_cast<std::uint32_t>(heights_.size()));
    }

    /// The operands under a block are saved as it opens, so that all the paths through it agree on where they are.
    void open_block(bool has_landing) {
        for (; saved_ < heights_.size(); ++saved_) note(Roots::Note::Kind::save, heights_[saved_], saved_);
        if (has_landing && saved_ != 0) note(Roots::Note::Kind::cover, 0, saved_);
    }

    // The instruction has taken its own operands by the time of these two.
    void allocate() {
        allocates_ = true;
        open_block(true);
    }
    void call() {
        calls_ = true;
        open_block(true);
    }

    [[nodiscard]] Roots finish(bool has_handlers) {
        if (!has_handlers && (!(allocates_ || calls_) || (roots_.locals.empty() && roots_.notes.empty()))) return {};
        roots_.has_frame = true;
        roots_.only_allocates = !calls_ && !has_handlers;
        std::ranges::sort(roots_.locals);
        roots_.locals = {roots_.locals.begin(), std::ranges::unique(roots_.locals).begin()};
        return std::move(roots_);
    }

private:
    void note(Roots::Note::Kind kind, std::uint32_t height, std::uint32_t slot) {
        roots_.notes.push_back({static_cast<std::uint32_t>(in_->offset()), kind, height, slot});
        if (kind == Roots::Note::Kind::save) roots_.operands = std::max(roots_.operands, slot + 1);
    }

    const Reader* in_ = nullptr;
    std::vector<std::uint32_t> heights_;  ///< Where the traced operands are on the operand stack.
    std::uint32_t saved_ = 0;             ///< How many of them, from the bottom, are in the root frame.
    bool allocates_ = false;
    bool calls_ = false;
    Roots roots_;
};

}  // namespace oribi::wasm
