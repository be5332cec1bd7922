#pragma once

#include <oribi/executor.hpp>

namespace oribi {

namespace core {
class StoreState;
struct Instance;
}  // namespace core

/// An instance that keeps its state between calls. It keeps its store alive.
class ORIBI_API Instance {
public:
    [[nodiscard]] Module module() const;

    /// The value of an exported global.
    [[nodiscard]] std::optional<Value> global(std::string_view name) const;

    /// The memory that its host functions see, or nothing if it has none. It does not move, but may grow during a call.
    [[nodiscard]] std::span<std::byte> memory() const noexcept;

    /// Calls an exported function of its module, as `Executor::run` does. What a call changes stays changed, even if it
    /// traps. A reference to a function or an object must have come out of the same store.
    Outcome call(Executor& executor, const Function& function, std::span<const Value> arguments = {},
                 const RunOptions& options = {}) const;

private:
    friend core::Access;
    Instance(std::shared_ptr<core::StoreState> store, core::Instance* instance) noexcept
        : store_{std::move(store)}, instance_{instance} {}

    std::shared_ptr<core::StoreState> store_;
    core::Instance* instance_;
};

/// Makes WebAssembly 2.0 and 3.0 instances and links them. They may refer to each other, so none is freed before all
/// are. Copies share one store. One thread uses it and its instances at a time.
class ORIBI_API Store {
public:
    Store();

    struct Instantiation {
        Outcome outcome;                   ///< How applying the segments and running the start function ended.
        std::optional<Instance> instance;  ///< Absent if that ended in a trap or an exit.
    };

    /// An import for which `Engine::load` had no host function comes from a published instance. The instance stays on
    /// the engine that its module has at this moment. Throws `ModuleError` if an import cannot be met, and
    /// `std::invalid_argument` for an Antelope module or during a call into this store.
    [[nodiscard]] Instantiation instantiate(Executor& executor, const Module& module,
                                            const RunOptions& options = {}) const;

    /// Offers an instance's exports to later modules, as their imports from `module_name`.
    void publish(std::string_view module_name, const Instance& instance) const;

    /// The host holds a struct, an array or an exception once for each time that a call or a global has given it, and
    /// the object lives while it is held. These two add one hold and take one away. They do nothing for another value,
    /// and throw `std::invalid_argument` for an object that is not held.
    void hold(const Value& reference) const;
    void release(const Value& reference) const;

    /// The bytes that its heap takes now, with the garbage that is not yet collected.
    [[nodiscard]] std::uint64_t heap_bytes() const noexcept;

private:
    std::shared_ptr<core::StoreState> state_;
};

}  // namespace oribi
