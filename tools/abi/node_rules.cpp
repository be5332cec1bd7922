#include "tools/abi/node_rules.hpp"

#include "tools/chain/types.hpp"

#include <set>

namespace oribi::abi {
namespace {

using namespace chain;

/// A node follows aliases no deeper than this.
constexpr int longest_chain = 32;

/// A node looks through one mark of a list or of an optional, and no more.
std::string_view element_of(std::string_view type) {
    if (type.ends_with('?')) return type.substr(0, type.size() - 1);
    return type.ends_with(']') ? type.substr(0, type.rfind('[')) : type;
}

class TypeCheck {
public:
    explicit TypeCheck(const Abi& abi) : abi_{abi} {}

    void run() {
        for (const auto& [name, type] : abi_.aliases)
            require(!is_defined(name), ErrorCode::duplicate_abi_type_def_exception, "the ABI defines ", shown(name),
                    " twice");
        for (const auto& [name, type] : abi_.aliases) require_known(type);
        for (const auto& [name, definition] : abi_.structs) {
            check_bases(definition);
            for (const Abi::Field& field : definition.fields)
                require_known(
                    std::string_view{field.type}.substr(0, field.type.size() - (field.type.ends_with('$') ? 1 : 0)));
        }
        for (const auto& [name, alternatives] : abi_.variants)
            for (const std::string& type : alternatives) require_known(type);
        for (const auto* section : {&abi_.actions, &abi_.tables, &abi_.action_results})
            for (const auto& [name, type] : *section) require_known(type);
    }

private:
    using Resolved = const Abi::Struct*;  ///< Null for a type that is no struct.

    static std::string_view shown(std::string_view type) { return type.substr(0, 128); }

    /// `bitset` was built in late, so an ABI may have its own.
    [[nodiscard]] bool is_defined(std::string_view type) const {
        return (find_builtin(type) != nullptr && type != "bitset") || abi_.structs.contains(type);
    }

    /// The type at the end of any aliases. Each alias is followed once, so that no cost is the product of how often it
    /// is used and how long its name is.
    const Resolved& resolve(std::string_view type, int depth = 0) {
        const std::string_view name = element_of(type);
        if (const auto known = resolved_.find(name); known != resolved_.end()) return known->second;
        require(depth < longest_chain, ErrorCode::abi_circular_def_exception, "the type ", shown(type), " is circular");
        if (const auto alias = abi_.aliases.find(name); alias != abi_.aliases.end())
            return resolved_.emplace(name, resolve(alias->second, depth + 1)).first->second;
        const auto found = abi_.structs.find(name);
        require(found != abi_.structs.end() || find_builtin(name) != nullptr || abi_.variants.contains(name),
                ErrorCode::invalid_type_inside_abi, "the ABI does not define the type ", shown(type));
        return resolved_.emplace(name, found != abi_.structs.end() ? &found->second : nullptr).first->second;
    }

    void require_known(std::string_view type) { (void)resolve(type); }

    void check_bases(const Abi::Struct& definition) {
        std::set<const Abi::Struct*> on_the_way;
        for (const Abi::Struct* derived = &definition; !derived->base.empty() && !checked_.contains(derived);) {
            require(on_the_way.insert(derived).second, ErrorCode::abi_circular_def_exception, "the base ",
                    shown(derived->base), " is circular");
            const std::string& base = derived->base;
            derived = resolve(base);
            require(derived != nullptr, ErrorCode::invalid_type_inside_abi, "the base ", shown(base), " is no struct");
        }
        checked_.merge(on_the_way);
    }

    const Abi& abi_;
    std::map<std::string_view, Resolved> resolved_;
    std::set<const Abi::Struct*> checked_;
};

}  // namespace

std::optional<Error> find_fault_in_types(const Abi& abi) try {
    TypeCheck{abi}.run();
    return std::nullopt;
} catch (const Error& error) {
    return error;
}

}  // namespace oribi::abi
