#pragma once

#include "compiler/baseline/compiler.hpp"
#include "executor/core/tiers/native_code.hpp"
#include "memory/code_pages.hpp"
#include "support/give_up.hpp"

#include <map>
#include <memory>
#include <mutex>

namespace oribi::core {

/// A module's code while it is compiled function by function. Every call goes through the function's target, which
/// leads first to
/// the baseline compiler, then to its code, and then perhaps to an optimised piece. Nothing is ever taken away, so a
/// frame that has started stays in its tier. Any thread may use it.
class BaselineCode final : public Code {
public:
    /// `links` gives the module and the two callbacks. Throws `ResourceError`.
    BaselineCode(const baseline::Links& links, std::size_t pieces, memory::CodeSpace& space);

    [[nodiscard]] std::uint32_t index_of(const baseline::Target* target) const noexcept {
        return static_cast<std::uint32_t>(target - targets_.data());
    }

    /// Returns the code of a target, and compiles it first if there is none. It returns null if it gives up, and the
    /// next call resumes the work, so a large function gets its code however short each deadline is.
    const void* resolve(std::uint32_t target, const GiveUp& give_up);

    /// Sends later calls to a piece's functions. Returns false if the piece was adopted before.
    bool adopt(std::size_t piece, const service::Image& image);
    [[nodiscard]] std::size_t adopted() const noexcept { return piece_count_; }

    [[nodiscard]] std::optional<CodeFrame> frame_at(std::uintptr_t pc) const noexcept override;

private:
    struct Record {
        std::uintptr_t start;
        baseline::Frame frame;
        std::uint32_t function;
        bool is_entry;
    };

    /// A block of code pages. The records of its routines are those from `first` up to `end`.
    struct Chunk {
        Chunk(memory::CodeSpace& space, std::size_t size, std::size_t record)
            : pages{space, size}, first{record}, end{record} {}

        memory::CodePages pages;
        std::size_t first;
        std::atomic<std::size_t> end;
    };

    /// A target on its way to code: first it is compiled, and then its bytes are copied to their room.
    struct Unfinished {
        Unfinished(const baseline::Links& links, std::uint32_t target) : compilation{links, target} {}

        baseline::Compilation compilation;
        std::optional<memory::CodePages::Room> room;
        Bytes to_copy;
    };

    /// Does one short step of the work, and returns true once all of it is done.
    bool advance(Unfinished& work, std::uint32_t target);
    memory::CodePages::Room make_room(const baseline::Routine& routine, std::uint32_t function, bool is_entry = false);
    const void* place(const baseline::Routine& routine, bool is_entry = false);
    void open_to_host();

    baseline::Links links_;
    memory::CodeSpace& space_;
    std::vector<baseline::Target> targets_;
    std::vector<baseline::TableEntry> table_;
    const void* resolver_ = nullptr;

    std::timed_mutex mutex_;
    std::map<std::uint32_t, Unfinished> unfinished_;

    // Signal handlers read these without the lock. So each only grows, in place, and its count is written last.
    std::unique_ptr<Record[]> records_;
    std::size_t record_count_ = 0;
    std::array<std::unique_ptr<Chunk>, 32> chunks_;  ///< Each is at least twice as large as the last.
    std::atomic<std::size_t> chunk_count_ = 0;
    std::vector<std::unique_ptr<MappedImage>> pieces_;  ///< In order of arrival.
    std::atomic<std::size_t> piece_count_ = 0;
    std::vector<bool> has_piece_;
};

}  // namespace oribi::core
