#pragma once

#include "compiler/baseline/compiler.hpp"
#include "executor/core/tiers/native_code.hpp"
#include "memory/code_pages.hpp"
#include "support/give_up.hpp"

#include <deque>
#include <map>
#include <memory>
#include <mutex>

namespace oribi::core {

/// A module's code while it is compiled function by function. Every call goes through the function's target, which
/// leads first to the baseline compiler, then to its code, and then perhaps to an excerpt or an optimised piece.
/// Nothing is ever taken away, so a frame can always finish where it is. Any thread may use it.
class BaselineCode final : public Code {
public:
    static constexpr std::size_t most_excerpts = 1024;

    /// `links` gives all but the addresses of targets. Throws `ResourceError`.
    BaselineCode(const baseline::Links& links, std::size_t pieces, memory::CodeSpace& space);

    [[nodiscard]] const wasm::Module& module() const noexcept { return links_.module; }

    [[nodiscard]] std::uint32_t index_of(const baseline::Target* target) const noexcept {
        return static_cast<std::uint32_t>(target - targets_.data());
    }

    /// Returns the code of a target, and compiles it first if there is none. It returns null if it gives up, and the
    /// next call resumes the work, so a large function gets its code however short each deadline is.
    const void* resolve(std::uint32_t target, const GiveUp& give_up);

    /// Sends later calls to a piece's functions, unless the piece was adopted before.
    void adopt_piece(std::size_t piece, const service::Image& image);
    /// Sends later calls to an excerpt, unless its function has optimised code already. Returns the excerpt's code.
    const void* adopt_excerpt(std::uint32_t function, const service::Image& image);
    [[nodiscard]] bool has_every_piece() const noexcept { return missing_pieces_ == 0; }

    [[nodiscard]] std::optional<CodeFrame> frame_at(std::uintptr_t pc) const noexcept override;

private:
    struct Record {
        std::uintptr_t start;
        baseline::Frame frame;
        std::uint32_t function;
        bool is_entry;
        const std::vector<baseline::Routine::Site>* sites;  ///< Null if it has none.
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
    /// Keeps an optimised image, and returns where it is. The caller holds the lock.
    const std::byte* keep(std::unique_ptr<MappedImage> mapped, const service::Image& image);
    void redirect(std::uint32_t function, const void* code);

    baseline::Links links_;
    memory::CodeSpace& space_;
    std::vector<baseline::Target> targets_;
    std::vector<baseline::TableEntry> table_;
    const void* resolver_ = nullptr;

    std::timed_mutex mutex_;
    std::map<std::uint32_t, Unfinished> unfinished_;
    std::vector<bool> is_optimised_;
    std::vector<bool> has_piece_;
    std::atomic<std::size_t> missing_pieces_;

    // Signal handlers read these without the lock. So each only grows, in place, and its count is written last.
    std::unique_ptr<Record[]> records_;
    std::size_t record_count_ = 0;
    std::deque<std::vector<baseline::Routine::Site>> sites_;
    std::array<std::unique_ptr<Chunk>, 32> chunks_;  ///< Each is at least twice as large as the last.
    std::atomic<std::size_t> chunk_count_ = 0;
    std::vector<std::unique_ptr<MappedImage>> images_;  ///< In order of arrival. It has its size from the first on.
    std::atomic<std::size_t> image_count_ = 0;
};

}  // namespace oribi::core
