#include "tools/spring/imports.hpp"

#include "tools/spring/function_names.hpp"
#include "tools/spring/host_table.hpp"
#include "tools/spring/parameters.hpp"

#include <eosio/chain/apply_context.hpp>
#include <eosio/chain/webassembly/preconditions.hpp>

namespace oribi::spring {
namespace {

namespace host = eosio::chain::webassembly;
using antelope::Access;

/// What Spring's preconditions take.
struct Call {
    host::interface functions;

    host::interface& get_host() noexcept { return functions; }

    void check(Access access) {
        if (access == Access::context_free) return host::context_free_check::condition(*this);
        if (access != Access::anywhere) host::context_aware_check::condition(*this);
        if (access == Access::privileged) host::privileged_check::condition(*this);
    }
};

template <class T>
T for_guest(const Caller& /*caller*/, T result) noexcept {
    return result;
}

std::uint64_t for_guest(const Caller& /*caller*/, eosio::chain::name name) noexcept { return name.to_uint64_t(); }

std::uint32_t for_guest(const Caller& caller, void* pointer) noexcept {
    return static_cast<std::uint32_t>(static_cast<const std::byte*>(pointer) - caller.memory().data());
}

template <auto method, class R, class... Params>
struct Forwarder {
    Checks checks;

    auto operator()(Caller& caller, Params... arguments) const {
        Call call{*caller.context<eosio::chain::apply_context>()};
        // Only the newer functions take plain spans, and those may not overlap.
        if constexpr ((std::same_as<Params, eosio::vm::span<const char>> || ...))
            host::core_precondition::condition(call, arguments...);
        call.check(checks.access);
        if (checks.float_key) check_keys(call, arguments...);
        using Output = eosio::chain::legacy_span<char>;
        if constexpr ((std::same_as<Params, Output> || ...)) {
            const Output& buffer = std::get<Output&>(std::tie(arguments...));
            SizedOutput output{caller, {buffer.data(), buffer.size()}};
            return output.wrote((call.functions.*method)(std::move(arguments)...));
        } else if constexpr (std::is_void_v<R>) {
            (call.functions.*method)(std::move(arguments)...);
        } else {
            return for_guest(caller, (call.functions.*method)(std::move(arguments)...));
        }
    }

    static void check_keys([[maybe_unused]] Call& call, [[maybe_unused]] const Params&... arguments) {
        if constexpr (!(std::same_as<Params, float32_t> || ...) && !(std::same_as<Params, float64_t> || ...))
            host::is_nan_check::condition(call, arguments...);
    }
};

template <auto method, class R, class... Params>
Forwarder<method, R, Params...> forwarder_of(R (host::interface::*)(Params...));
template <auto method, class R, class... Params>
Forwarder<method, R, Params...> forwarder_of(R (host::interface::*)(Params...) const);

template <auto method>
HostFunction bind(std::string_view name) {
    return host_function(decltype(forwarder_of<method>(method)){checks_of(name)});
}

/// Only a node that is built for WAX has this method.
template <class Interface = host::interface>
void bind_wax(Imports& imports) {
    if constexpr (requires { &Interface::verify_rsa_sha256_sig; })
        imports.define("env", "verify_rsa_sha256_sig",
                       bind<&Interface::verify_rsa_sha256_sig>("verify_rsa_sha256_sig"));
}

}  // namespace

Imports spring_imports() {
    std::map<std::string_view, HostFunction> bound;
#define ORIBI_BIND(name) bound.emplace(#name, bind<&host::interface::name>(#name));
    ORIBI_SPRING_FUNCTIONS(ORIBI_BIND)
#undef ORIBI_BIND
    Imports imports = imports_from(std::move(bound));
    bind_wax(imports);
    return imports;
}

}  // namespace oribi::spring
