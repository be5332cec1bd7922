#pragma once

#include <oribi/executor.hpp>
#include "compiler/service/compile_service.hpp"
#include "executor/core/run/watchdog.hpp"
#include "memory/code_pages.hpp"

namespace oribi::core {

class ProfileBook;

/// What an `Engine` handle shares. Its modules and executors keep it alive.
class EngineState {
public:
    explicit EngineState(EngineOptions options);

    [[nodiscard]] const EngineOptions& options() const noexcept { return options_; }
    [[nodiscard]] service::CompileService& service() noexcept { return service_; }
    [[nodiscard]] Watchdog& watchdog() noexcept { return watchdog_; }
    [[nodiscard]] memory::CodeSpace& code_space() noexcept { return code_space_; }

    void log(LogLevel level, std::string_view message) const {
        if (options_.log) options_.log(level, message);
    }

    /// Makes `book` collect the profiles of the modules loaded from now on. Returns false if another book still does.
    [[nodiscard]] bool start_profile(const std::shared_ptr<ProfileBook>& book) {
        const std::lock_guard lock{profile_mutex_};
        if (!profile_.expired()) return false;
        profile_ = book;
        return true;
    }

    [[nodiscard]] std::shared_ptr<ProfileBook> profile() const {
        const std::lock_guard lock{profile_mutex_};
        return profile_.lock();
    }

private:
    mutable std::mutex profile_mutex_;
    std::weak_ptr<ProfileBook> profile_;
    EngineOptions options_;
    memory::CodeSpace code_space_;
    service::CompileService service_;
    Watchdog watchdog_;
};

/// Gives the core access to the private members of the public handles.
struct Access {
    static const auto& state(const auto& handle) noexcept { return handle.state_; }
    static const std::shared_ptr<LoadedModule>& module(const auto& handle) noexcept { return handle.module_; }
    static const auto& store(const auto& handle) noexcept { return handle.store_; }
    static auto* instance(const auto& handle) noexcept { return handle.instance_; }
    static std::uint32_t index(const Function& function) noexcept { return function.index_; }

    template <class Handle, class... Parts>
    static Handle make(Parts&&... parts) {
        return Handle{std::forward<Parts>(parts)...};
    }
};

}  // namespace oribi::core
