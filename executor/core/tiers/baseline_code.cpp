#include "executor/core/tiers/baseline_code.hpp"

#include "compiler/service/pieces.hpp"
#include "executor/core/profiler/profile.hpp"

#include <algorithm>

namespace oribi::core {
namespace {

using service::Image;

/// Appends a stub for each function that a piece calls but does not hold.
Image with_stubs(Image piece, std::span<const baseline::Target> targets) {
    const auto start = static_cast<std::uint32_t>(piece.code.size());
    std::map<std::uint32_t, std::uint32_t> stubs;
    service::resolve_calls(piece, [&](std::uint32_t function) {
        if (function >= targets.size()) throw std::runtime_error{"a piece calls a function that does not exist"};
        const auto [stub, is_new] = stubs.try_emplace(function, piece.code.size());
        if (is_new) std::ranges::copy(baseline::compile_stub(targets[function]).bytes, std::back_inserter(piece.code));
        return stub->second;
    });
    piece.symbols.push_back(
        {Image::SymbolKind::helper, Image::no_function, start, static_cast<std::uint32_t>(piece.code.size() - start)});
    piece.frames.push_back({start, sizeof(void*)});
    return piece;
}

}  // namespace

BaselineCode::BaselineCode(const baseline::Links& links, std::size_t pieces, memory::CodeSpace& space)
    : Code{links.module.functions.size(), links.module.types.size()},
      links_{links},
      space_{space},
      targets_(functions_.size() + entries_.size()),
      is_optimised_(functions_.size()),
      has_piece_(pieces),
      missing_pieces_{pieces},
      // Each target may have its code and a way in from the host, and there is the resolver.
      records_{std::make_unique_for_overwrite<Record[]>(2 * targets_.size() + 1)} {
    const wasm::Module& module = links.module;
    largest_frame_ = baseline::largest_frame(module);
    if (const auto table = module.traits().constant_table ? module.constant_table() : std::nullopt) {
        for (const std::optional<std::uint32_t> function : *table)
            table_.push_back(function ? baseline::TableEntry{&targets_[*function], module.functions[*function].type}
                                      : baseline::TableEntry{});
    }
    links_.targets = targets_.data();
    links_.table = table_;
    resolver_ = place(baseline::compile_resolver(links_));
    for (baseline::Target& target : targets_) target.store(resolver_, std::memory_order_relaxed);
    open_to_host();
}

void BaselineCode::open_to_host() {
    const wasm::Module& module = links_.module;
    const auto open = [&](std::uint32_t function) {
        if (functions_[function] == nullptr) functions_[function] = place(baseline::compile_stub(targets_[function]));
        const std::uint32_t type = module.functions[function].type;
        if (entries_[type] != nullptr) return;
        const void* const entry = place(baseline::compile_entry(links_, type), true);
        entries_[type] = reinterpret_cast<layout::Entry>(const_cast<void*>(entry));
    };
    for (const wasm::Export& entry : module.exports)
        if (entry.kind == ExternKind::function) open(entry.index);
    if (module.start) open(*module.start);
    // Only the module itself calls through a constant table, so the host needs no entry for its functions.
    if (module.traits().constant_table) return;
    for (std::uint32_t function = 0; function < functions_.size(); ++function)
        if (module.functions[function].escapes) open(function);
}

memory::CodePages::Room BaselineCode::make_room(const baseline::Routine& routine, std::uint32_t function,
                                                bool is_entry) {
    std::size_t count = chunk_count_;
    auto room = count == 0 ? std::nullopt : chunks_[count - 1]->pages.take(routine.bytes.size());
    if (!room) {
        // Most modules run only a part of their code, which takes some three times the room of its wasm.
        const std::size_t last =
            count == 0 ? links_.module.binary.size() + (8 << 10) : chunks_[count - 1]->pages.bytes().size();
        chunks_.at(count) = std::make_unique<Chunk>(space_, std::max(2 * last, routine.bytes.size()), record_count_);
        room = chunks_[count]->pages.take(routine.bytes.size());
        chunk_count_ = ++count;
    }
    records_[record_count_] = {
        reinterpret_cast<std::uintptr_t>(room->executable), routine.frame, function, is_entry,
        routine.sites.empty() ? nullptr : &sites_.emplace_back(routine.sites.begin(), routine.sites.end())};
    chunks_[count - 1]->end.store(++record_count_, std::memory_order_release);
    return *room;
}

const void* BaselineCode::place(const baseline::Routine& routine, bool is_entry) {
    const memory::CodePages::Room room = make_room(routine, Image::no_function, is_entry);
    std::ranges::copy(routine.bytes, room.writable);
    return room.executable;
}

bool BaselineCode::advance(Unfinished& work, std::uint32_t target) {
    if (!work.room) {
        const std::optional<baseline::Routine> routine = work.compilation.advance();
        if (!routine) return false;
        work.room = make_room(*routine, target < functions_.size() ? target : Image::no_function);
        work.to_copy = routine->bytes;
    }
    constexpr std::size_t most_at_once = 256 << 10;
    const Bytes part = work.to_copy.first(std::min(work.to_copy.size(), most_at_once));
    work.room->writable = std::ranges::copy(part, work.room->writable).out;
    work.to_copy = work.to_copy.subspan(part.size());
    return work.to_copy.empty();
}

const void* BaselineCode::resolve(std::uint32_t target, const GiveUp& give_up) {
    // The thread that holds the lock may be compiling a large function with no deadline, so this one keeps checking its
    // own.
    std::unique_lock lock{mutex_, std::defer_lock};
    while (!lock.try_lock_for(std::chrono::milliseconds{1}))
        if (give_up()) return nullptr;
    if (targets_[target] != resolver_) return targets_[target];

    // The work is taken out of the map while it advances, so that an exception leaves nothing half done behind.
    auto work = unfinished_.extract(unfinished_.try_emplace(target, links_, target).first);
    while (!advance(work.mapped(), target)) {
        if (!give_up()) continue;
        unfinished_.insert(std::move(work));
        return nullptr;
    }
    return targets_[target] = work.mapped().room->executable;
}

const std::byte* BaselineCode::keep(std::unique_ptr<MappedImage> mapped, const Image& image) {
    if (images_.empty()) images_.resize(has_piece_.size() + most_excerpts);
    const std::byte* const base = mapped->base();
    images_.at(image_count_) = std::move(mapped);
    ++image_count_;
    // A map that cannot be written is reported only for a whole module.
    (void)write_perf_map(links_.module, image.symbols, base);
    return base;
}

void BaselineCode::redirect(std::uint32_t function, const void* code) {
    is_optimised_.at(function) = true;
    targets_[function] = code;
    unfinished_.erase(function);
}

void BaselineCode::adopt_piece(std::size_t piece, const Image& image) {
    auto mapped = std::make_unique<MappedImage>(with_stubs(image, targets_));
    const std::lock_guard lock{mutex_};
    if (has_piece_.at(piece)) return;
    const std::byte* const base = keep(std::move(mapped), image);
    has_piece_[piece] = true;
    --missing_pieces_;
    for (const Image::Symbol& symbol : image.symbols)
        if (symbol.kind == Image::SymbolKind::function) redirect(symbol.index, base + symbol.offset);
}

const void* BaselineCode::adopt_excerpt(std::uint32_t function, const Image& image) {
    const auto own = std::ranges::find_if(image.symbols, [&](const Image::Symbol& symbol) {
        return symbol.kind == Image::SymbolKind::function && symbol.index == function;
    });
    if (own == image.symbols.end()) throw std::runtime_error{"an excerpt lacks its function"};
    auto mapped = std::make_unique<MappedImage>(with_stubs(image, targets_));
    const std::lock_guard lock{mutex_};
    const void* const code = keep(std::move(mapped), image) + own->offset;
    if (!is_optimised_.at(function)) redirect(function, code);
    return code;
}

std::optional<CodeFrame> BaselineCode::frame_at(std::uintptr_t pc) const noexcept {
    for (const std::unique_ptr<Chunk>& chunk : std::span{chunks_}.first(chunk_count_)) {
        const Bytes bytes = chunk->pages.bytes();
        if (pc - reinterpret_cast<std::uintptr_t>(bytes.data()) >= bytes.size()) continue;
        const std::span records{&records_[chunk->first], &records_[0] + chunk->end.load(std::memory_order_acquire)};
        const auto after = std::ranges::upper_bound(records, pc, {}, &Record::start);
        if (after == records.begin() || after[-1].is_entry) return CodeFrame{};
        const Record& record = after[-1];
        const auto offset = static_cast<std::uint32_t>(pc - record.start);
        const std::uint32_t landing = record.frame.landing_of(reinterpret_cast<const std::byte*>(record.start), offset);
        const auto sites =
            record.sites != nullptr ? up_to(*record.sites, offset) : std::span<const baseline::Routine::Site>{};
        return CodeFrame{.size = record.frame.bytes_at(offset) + std::uint32_t{sizeof pc},
                         .function = record.function,
                         .site = sites.empty() ? 0 : sites.back().site,
                         .saved = {record.frame.saved},
                         .landing = landing != 0 ? record.start + landing : 0};
    }
    for (std::size_t i = 0, count = image_count_; i < count; ++i)
        if (images_[i]->holds(pc)) return images_[i]->frame_at(pc);
    return std::nullopt;
}

}  // namespace oribi::core
