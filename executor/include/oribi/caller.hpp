#pragma once

#include <oribi/value.hpp>

#include <atomic>

namespace oribi {

/// What a host function sees of the run that called it. It and the spans it gives are valid until the function returns.
class ORIBI_API Caller {
public:
    Caller(const Caller&) = delete;
    Caller& operator=(const Caller&) = delete;

    /// `RunOptions::context`.
    template <class T = void>
    [[nodiscard]] T* context() const noexcept {
        return static_cast<T*>(context_);
    }

    /// False if the module has no memory. Then every range is out of bounds, even an empty one.
    [[nodiscard]] bool has_memory() const noexcept { return memory_->base != nullptr; }

    /// The one that the module exports as "memory", or else its first.
    [[nodiscard]] Bytes memory() const noexcept { return {memory_->base, memory_->size}; }

    /// Guest bytes to read. Traps if any is out of bounds.
    [[nodiscard]] Bytes read(std::uint32_t address, std::uint64_t length) const {
        if (!memory_->contains(address, length) || !has_memory()) [[unlikely]]
            out_of_bounds(address, length);
        return {memory_->base + address, length};
    }

    /// Guest bytes to write. This is the only way to write: it also tells the next reset what to undo.
    [[nodiscard]] std::span<std::byte> write(std::uint32_t address, std::uint64_t length) const {
        (void)read(address, length);
        memory_->mark_written(address, length);
        return {memory_->base + address, length};
    }

    /// Leaves the host function, by an exception that it must let pass, and ends the run with a trap.
    [[noreturn]] void trap(TrapKind kind, std::string_view detail = {}) const;

    /// Uses fuel, for work that the function's `Price` cannot foresee. Traps if the run has less left, and does nothing
    /// if the run is not metered. A `Builtin` must not call it.
    void use_fuel(std::uint64_t fuel) const;

    /// A host function holds the structs and arrays that it is given only until it returns. This holds one for longer,
    /// until `release` or `Store::release`. Both are as `Store::hold` and `Store::release`.
    void hold(const Value& reference) const;
    void release(const Value& reference) const;

    /// Ends the run successfully once the host function returns.
    void exit(std::int32_t code = 0) noexcept;

    /// True once the deadline has passed or the run was interrupted. A long host function polls this and returns
    /// early; its result is then ignored.
    [[nodiscard]] bool stopping() const noexcept { return stop_->load(std::memory_order_relaxed); }

    /// Like `stopping`, but leaves the host function as `trap` does.
    void poll() const {
        if (stopping()) [[unlikely]]
            trap(TrapKind::interrupted);
    }

    /// Ends the run with the exception being handled. Call it in a `catch` block.
    void fail_with_current_exception() noexcept;

protected:
    Caller() = default;
    ~Caller() = default;

    const MemoryView* memory_ = nullptr;
    void* context_ = nullptr;
    const std::atomic<bool>* stop_ = nullptr;

private:
    [[noreturn]] void out_of_bounds(std::uint32_t address, std::uint64_t length) const;
};

}  // namespace oribi
