#include "executor/antelope/binding.hpp"

#include "executor/antelope/prices.hpp"

namespace oribi::antelope {
namespace {

constexpr std::array families = {
    action_functions,     algebra_functions,  assert_functions,    authority_functions, chain_functions,
    console_functions,    float128_functions, hash_functions,      int128_functions,    memory_functions,
    privileged_functions, producer_functions, signature_functions, table_functions,     transaction_functions,
};

struct Registry {
    std::vector<HostFunctionInfo> common;
    std::vector<HostFunctionInfo> wax;
    Imports imports;

    Registry() {
        for (const auto family : families) add(family(), common);
        add(wax_functions(), wax);
        std::ranges::sort(common, {}, &HostFunctionInfo::name);
    }

    void add(std::span<const HostRow> rows, std::vector<HostFunctionInfo>& infos) {
        for (const HostRow& row : rows) {
            infos.push_back(row.info);
            HostFunction function = row.bind(row.builtin);
            function.price = price_of(row.info.name);
            imports.define("env", row.info.name, std::move(function));
        }
    }
};

const Registry& registry() {
    static const Registry registry;
    return registry;
}

}  // namespace

std::span<const HostFunctionInfo> host_functions() { return registry().common; }

std::span<const HostFunctionInfo> wax_host_functions() { return registry().wax; }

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
