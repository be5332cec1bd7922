#include "executor/antelope/unbuilt.hpp"

namespace oribi::antelope {
namespace {

/// Types are letters: `i` and `I` are i32 and i64, `f` and `F` are f32 and f64.
struct Unbuilt {
    HostFunctionInfo info;
    std::string_view params;
    std::string_view results;
};

constexpr Unbuilt rows[] = {
    {{"set_proposed_producers", Access::privileged}, "ii", "I"},
    {{"set_proposed_producers_ex", Access::privileged, Feature::wtmsig_block_signatures}, "Iii", "I"},
    {{"set_finalizers", Access::privileged, Feature::savanna}, "Iii", ""},
    {{"get_active_producers", Access::context_aware}, "ii", "i"},
    {{"assert_recover_key", Access::anywhere}, "iiiii", ""},
    {{"recover_key", Access::anywhere}, "iiiii", "i"},
    {{"assert_sha1", Access::anywhere}, "iii", ""},
    {{"assert_ripemd160", Access::anywhere}, "iii", ""},
    {{"sha1", Access::anywhere}, "iii", ""},
    {{"ripemd160", Access::anywhere}, "iii", ""},
    {{"check_transaction_authorization", Access::context_aware}, "iiiiii", "i"},
    {{"check_permission_authorization", Access::context_aware}, "IIiiiiI", "i"},
    {{"printsf", Access::anywhere}, "f", ""},
    {{"printdf", Access::anywhere}, "F", ""},
    {{"printqf", Access::anywhere}, "i", ""},
    {{"send_deferred", Access::context_aware}, "iIiii", ""},
    {{"cancel_deferred", Access::context_aware}, "i", "i"},
    {{"__addtf3", Access::anywhere}, "iIIII", ""},
    {{"__subtf3", Access::anywhere}, "iIIII", ""},
    {{"__multf3", Access::anywhere}, "iIIII", ""},
    {{"__divtf3", Access::anywhere}, "iIIII", ""},
    {{"__negtf2", Access::anywhere}, "iII", ""},
    {{"__extendsftf2", Access::anywhere}, "if", ""},
    {{"__extenddftf2", Access::anywhere}, "iF", ""},
    {{"__trunctfdf2", Access::anywhere}, "II", "F"},
    {{"__trunctfsf2", Access::anywhere}, "II", "f"},
    {{"__fixtfsi", Access::anywhere}, "II", "i"},
    {{"__fixtfdi", Access::anywhere}, "II", "I"},
    {{"__fixtfti", Access::anywhere}, "iII", ""},
    {{"__fixunstfsi", Access::anywhere}, "II", "i"},
    {{"__fixunstfdi", Access::anywhere}, "II", "I"},
    {{"__fixunstfti", Access::anywhere}, "iII", ""},
    {{"__fixsfti", Access::anywhere}, "if", ""},
    {{"__fixdfti", Access::anywhere}, "iF", ""},
    {{"__fixunssfti", Access::anywhere}, "if", ""},
    {{"__fixunsdfti", Access::anywhere}, "iF", ""},
    {{"__floatsidf", Access::anywhere}, "i", "F"},
    {{"__floatsitf", Access::anywhere}, "ii", ""},
    {{"__floatditf", Access::anywhere}, "iI", ""},
    {{"__floatunsitf", Access::anywhere}, "ii", ""},
    {{"__floatunditf", Access::anywhere}, "iI", ""},
    {{"__floattidf", Access::anywhere}, "II", "F"},
    {{"__floatuntidf", Access::anywhere}, "II", "F"},
    {{"__cmptf2", Access::anywhere}, "IIII", "i"},
    {{"__eqtf2", Access::anywhere}, "IIII", "i"},
    {{"__netf2", Access::anywhere}, "IIII", "i"},
    {{"__getf2", Access::anywhere}, "IIII", "i"},
    {{"__gttf2", Access::anywhere}, "IIII", "i"},
    {{"__letf2", Access::anywhere}, "IIII", "i"},
    {{"__lttf2", Access::anywhere}, "IIII", "i"},
    {{"__unordtf2", Access::anywhere}, "IIII", "i"},
    {{"alt_bn128_add", Access::anywhere, Feature::crypto_primitives}, "iiiiii", "i"},
    {{"alt_bn128_mul", Access::anywhere, Feature::crypto_primitives}, "iiiiii", "i"},
    {{"alt_bn128_pair", Access::anywhere, Feature::crypto_primitives}, "ii", "i"},
    {{"mod_exp", Access::anywhere, Feature::crypto_primitives}, "iiiiiiii", "i"},
    {{"blake2_f", Access::anywhere, Feature::crypto_primitives}, "iiiiiiiiiiii", "i"},
    {{"sha3", Access::anywhere, Feature::crypto_primitives}, "iiiii", ""},
    {{"k1_recover", Access::anywhere, Feature::crypto_primitives}, "iiiiii", "i"},
    {{"bls_g1_add", Access::anywhere, Feature::bls_primitives2}, "iiiiii", "i"},
    {{"bls_g2_add", Access::anywhere, Feature::bls_primitives2}, "iiiiii", "i"},
    {{"bls_g1_weighted_sum", Access::anywhere, Feature::bls_primitives2}, "iiiiiii", "i"},
    {{"bls_g2_weighted_sum", Access::anywhere, Feature::bls_primitives2}, "iiiiiii", "i"},
    {{"bls_pairing", Access::anywhere, Feature::bls_primitives2}, "iiiiiii", "i"},
    {{"bls_g1_map", Access::anywhere, Feature::bls_primitives2}, "iiii", "i"},
    {{"bls_g2_map", Access::anywhere, Feature::bls_primitives2}, "iiii", "i"},
    {{"bls_fp_mod", Access::anywhere, Feature::bls_primitives2}, "iiii", "i"},
    {{"bls_fp_mul", Access::anywhere, Feature::bls_primitives2}, "iiiiii", "i"},
    {{"bls_fp_exp", Access::anywhere, Feature::bls_primitives2}, "iiiiii", "i"},
};

std::vector<ValueType> types(std::string_view letters) {
    constexpr std::array all{ValueType::i32, ValueType::i64, ValueType::f32, ValueType::f64};
    std::vector<ValueType> list;
    for (const char letter : letters) list.push_back(all[std::string_view{"iIfF"}.find(letter)]);
    return list;
}

// This is no `Error`, because nobody knows whether the transaction would have failed.
void refuse(void* name, Caller& caller, Slot* /*slots*/) noexcept try {
    throw std::runtime_error{"the host function " + *static_cast<std::string*>(name) + " is not built yet"};
} catch (...) {
    caller.fail_with_current_exception();
}

}  // namespace

std::vector<std::pair<HostFunctionInfo, HostFunction>> unbuilt_functions() {
    std::vector<std::pair<HostFunctionInfo, HostFunction>> functions;
    for (const Unbuilt& row : rows) {
        functions.emplace_back(row.info, HostFunction{{types(row.params), types(row.results)},
                                                      refuse,
                                                      std::make_shared<std::string>(row.info.name)});
    }
    return functions;
}

}  // namespace oribi::antelope
