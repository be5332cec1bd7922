#include "executor/antelope/binding.hpp"

#include "executor/antelope/unbuilt.hpp"

namespace oribi::antelope {
namespace {

constexpr std::array families = {
    action_functions,    algebra_functions, assert_functions,      chain_functions,  console_functions,
    float128_functions,  hash_functions,    int128_functions,      memory_functions, privileged_functions,
    signature_functions, table_functions,   transaction_functions,
};

struct Registry {
    std::vector<HostFunctionInfo> infos;
    Imports imports;

    Registry() {
        for (const auto family : families)
            for (const HostRow& row : family()) add(row.info, row.bind(row.builtin));
        for (auto& [info, function] : unbuilt_functions())
            if (imports.find("env", info.name) == nullptr) add(info, std::move(function));
        std::ranges::sort(infos, {}, &HostFunctionInfo::name);
    }

    void add(const HostFunctionInfo& info, HostFunction function) {
        infos.push_back(info);
        imports.define("env", info.name, std::move(function));
    }
};

const Registry& registry() {
    static const Registry registry;
    return registry;
}

}  // namespace

std::span<const HostFunctionInfo> host_functions() { return registry().infos; }

const Imports& imports() { return registry().imports; }

void require_disjoint(std::initializer_list<Bytes> spans) {
    for (const Bytes* a = spans.begin(); a != spans.end(); ++a) {
        for (const Bytes* b = a + 1; b != spans.end(); ++b) {
            require(std::max(a->data(), b->data()) >= std::min(a->data() + a->size(), b->data() + b->size()),
                    ErrorCode::wasm_exception, "two arguments of a host function overlap");
        }
    }
}

void detail::deny(Access access) {
    require(access != Access::context_free, ErrorCode::unaccessible_api,
            "only a context-free action may call this host function");
    require(access != Access::privileged, ErrorCode::unaccessible_api,
            "only a privileged contract may call this host function");
    fail(ErrorCode::unaccessible_api, "a context-free action may not call this host function");
}

}  // namespace oribi::antelope
