#include "tools/spring/host_table.hpp"

#include <algorithm>

namespace oribi::spring {

Checks checks_of(std::string_view name) {
    for (const auto table : {antelope::host_functions(), antelope::wax_host_functions()}) {
        // The key of `find_primary` is only an output.
        if (const auto info = std::ranges::find(table, name, &antelope::HostFunctionInfo::name); info != table.end())
            return {info->access, name.starts_with("db_idx") && !name.ends_with("find_primary")};
    }
    throw std::logic_error{"Oribi knows no host function " + std::string{name}};
}

Imports imports_from(std::map<std::string_view, HostFunction> bound) {
    // Spring's throws an exception, which costs more than a whole action.
    bound["eosio_exit"] = host_function([](Caller& caller, std::int32_t code) { caller.exit(code); });

    Imports imports;
    for (const antelope::HostFunctionInfo& info : antelope::host_functions()) {
        const HostFunction& ours = *antelope::imports().find("env", info.name);
        HostFunction& theirs = bound[info.name];
        if (theirs.call == nullptr || theirs.type != ours.type)
            throw std::logic_error{"this Spring has no " + std::string{info.name} + " of type " + to_string(ours.type)};
        theirs.builtin = ours.builtin;
        imports.define("env", info.name, std::move(theirs));
    }
    return imports;
}

}  // namespace oribi::spring
