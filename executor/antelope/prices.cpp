#include "executor/antelope/prices.hpp"

#include "compiler/wasm/bulk_fuel.hpp"

namespace oribi::antelope {
namespace {

/// `fuel` for every `units` of the count that is this argument.
template <std::size_t argument, std::uint64_t fuel, std::uint64_t units = 1>
std::uint64_t per(const Slot* arguments) noexcept {
    return arguments[argument].get<std::uint32_t>() * fuel / units;
}

/// For a length of bytes that are only copied or compared.
template <std::size_t argument>
std::uint64_t per_word(const Slot* arguments) noexcept {
    return wasm::fuel_for_bytes(arguments[argument].get<std::uint32_t>());
}

/// Each byte of the exponent takes some multiplications, whose time grows with the square of the modulus.
std::uint64_t mod_exp_fuel(const Slot* arguments) noexcept {
    constexpr std::uint64_t longest = 1 << 20;
    const auto bytes = [&](std::size_t i) {
        return std::min<std::uint64_t>(arguments[i].get<std::uint32_t>(), longest);
    };
    const std::uint64_t words = std::max(bytes(1), bytes(5)) / 8 + 4;
    return 32 * words * words * (bytes(3) + 1);
}

struct PriceRow {
    std::string_view pattern;  ///< A name, in which one `*` stands for any text.
    Price price;

    [[nodiscard]] constexpr bool matches(std::string_view name) const {
        const std::size_t star = pattern.find('*');
        if (star == std::string_view::npos) return name == pattern;
        return name.starts_with(pattern.substr(0, star)) && name.ends_with(pattern.substr(star + 1));
    }
};

// A price is about the time that nodeos takes, in units of the time that its JIT takes for an instruction. The first
// row that matches counts.
constexpr PriceRow price_rows[] = {
    {"db_store_i64", {2000, per_word<5>}},
    {"db_update_i64", {600, per_word<3>}},
    {"db_get_i64", {100, per_word<2>}},
    {"db_*_store", {2000}},
    {"db_*_update", {1000}},
    {"db_*_remove", {1500}},
    {"db_remove_i64", {1500}},
    {"db_*", {400}},
    {"send_*inline", {2000, per_word<1>}},
    {"send_deferred", {10'000, per<3, 1>}},
    {"cancel_deferred", {2000}},
    {"require_recipient", {500}},
    {"check_transaction_authorization", {5000, per<1, 1>}},
    {"check_permission_authorization", {5000, per<3, 1>}},
    {"read_action_data", {40, per_word<1>}},
    {"read_transaction", {500, per_word<1>}},
    {"get_action", {500, per_word<3>}},
    {"get_context_free_data", {100, per_word<2>}},
    {"set_action_return_value", {100, per_word<1>}},
    {"memcmp", {40, per_word<2>}},
    {"prints_l", {100, per_word<1>}},
    {"printhex", {100, per<1, 2>}},
    {"set_proposed_producers*", {20'000}},
    {"set_finalizers", {20'000, per<2, 100>}},
    {"set_*", {1000}},
    {"get_*", {200}},
    {"is_*", {200}},
    {"verify_rsa_sha256_sig", {200'000, per<1, 2>}},
    {"*sha1", {400, per<1, 2>}},
    {"*sha256", {400, per<1, 2>}},
    {"*sha512", {600, per<1, 4>}},
    {"*ripemd160", {600, per<1, 8>}},
    {"sha3", {1000, per<1, 8>}},
    {"blake2_f", {400, per<0, 30>}},
    {"*recover_key", {100'000}},
    {"k1_recover", {100'000}},
    {"mod_exp", {2000, mod_exp_fuel}},
    {"alt_bn128_add", {10'000}},
    {"alt_bn128_mul", {300'000}},
    {"alt_bn128_pair", {2'000'000, per<1, 2'000'000, 192>}},
    {"bls_pairing", {2'000'000, per<4, 1'000'000>}},
    {"bls_g1_weighted_sum", {10'000, per<4, 400'000>}},
    {"bls_g2_weighted_sum", {10'000, per<4, 1'000'000>}},
    {"bls_g1_map", {200'000}},
    {"bls_g2_map", {1'000'000}},
    {"bls_fp_exp", {100'000}},
    {"bls_fp_*", {1000}},
    {"bls_*", {20'000}},
    {"__*tf3", {100}},
};

constexpr Price usual_price{40};

}  // namespace

Price price_of(std::string_view name) {
    const auto* const row =
        std::ranges::find_if(price_rows, [&](const PriceRow& entry) { return entry.matches(name); });
    return row != std::end(price_rows) ? row->price : usual_price;
}

}  // namespace oribi::antelope
