#include "executor/antelope/crypto/bls12_381.hpp"
#include "executor/antelope/crypto/bn254.hpp"
#include "executor/antelope/crypto/modular.hpp"
#include "executor/antelope/key_checks.hpp"
#include "tests/executor/antelope/mock_chain.hpp"

#include <gmpxx.h>

#include <bit>
#include <random>

namespace oribi::test {
namespace {

using namespace antelope;
using namespace antelope::mock;

namespace bls = crypto::bls12_381;
namespace bn254 = crypto::bn254;
using std::endian;

void never() {}

Blob join(std::initializer_list<Bytes> parts) {
    Blob whole;
    for (const Bytes part : parts) whole.insert(whole.end(), part.begin(), part.end());
    return whole;
}

Blob encode(const mpz_class& number, std::size_t size, endian order) {
    Blob bytes(size);
    mpz_export(bytes.data(), nullptr, -1, 1, 0, 0, number.get_mpz_t());
    if (order == endian::big) std::ranges::reverse(bytes);
    return bytes;
}

mpz_class hex(const char* digits) { return mpz_class{digits, 16}; }

mpz_class power(const mpz_class& base, const mpz_class& exponent, const mpz_class& modulus) {
    mpz_class result;
    mpz_powm(result.get_mpz_t(), base.get_mpz_t(), exponent.get_mpz_t(), modulus.get_mpz_t());
    return result;
}

class Numbers {
public:
    /// Has long runs of equal bits, which find faults in carries.
    mpz_class next(std::size_t bytes) {
        mpz_class number;
        for (std::size_t i = 0; i < bytes; ++i) {
            if (random_() % 4 == 0) run_ = random_() % 3;
            number = number * 256 + (run_ == 2 ? random_() % 256 : run_ * 255);
        }
        return number;
    }

private:
    std::mt19937 random_{1};
    unsigned long run_ = 2;
};

TEST(mod_exp, agrees_with_gmp_in_one_call_and_in_steps) {
    struct Sizes {
        std::size_t base, exponent, modulus;
        bool stepped;
    };
    Numbers numbers;
    for (const Sizes& sizes : {Sizes{0, 0, 1, false},
                               {5, 0, 9, false},
                               {0, 3, 9, false},
                               {70, 33, 31, false},
                               {256, 256, 256, false},
                               {9000, 1, 20001, true},
                               {30001, 0, 26000, true},
                               {700, 400, 515, true}}) {
        const mpz_class base = numbers.next(sizes.base);
        const mpz_class exponent = numbers.next(sizes.exponent) | (mpz_class{1} << 8 * sizes.exponent) / 2;
        const mpz_class modulus = numbers.next(sizes.modulus) | mpz_class{1} << (8 * sizes.modulus - 3);
        Blob out(sizes.modulus + 2, std::byte{0xff});
        int polls = 0;
        crypto::mod_exp(encode(base, sizes.base, endian::big), encode(exponent, sizes.exponent, endian::big),
                        encode(modulus, out.size(), endian::big), out, [&] { ++polls; });
        EXPECT_TRUE(out == encode(power(base, exponent, modulus), out.size(), endian::big)) << sizes.modulus;
        EXPECT_EQ(polls != 0, sizes.stepped) << sizes.modulus;
    }
}

class bn254_curve : public testing::Test {
protected:
    static Blob word(const mpz_class& number) { return encode(number, 32, endian::big); }

    Blob times(const mpz_class& scalar) const { return join({bn254::multiply(g1, word(scalar), never).value()}); }

    const mpz_class p = hex("30644e72e131a029b85045b68181585d97816a916871ca8d3c208c16d87cfd47");
    const mpz_class r = hex("30644e72e131a029b85045b68181585d2833e84879b9709143e1f593f0000001");
    const Blob g1 = join({word(1), word(2)});
    const Blob g2 = from_hex(
        "198e9393920d483a7260bfb731fb5d25f1aa493335a9e71297e485b7aef312c2"
        "1800deef121f1e76426a00665e5c4479674322d4f75edadd46debd5cd992f6ed"
        "090689d0585ff075ec9e99ad690c3395bc4b313370b38ef355acdadcd122975b"
        "12c85ea5db8c6deb4aab71808dcb408fe3d1e7690c43d37b4ce6cc0166fa7daa");
};

TEST_F(bn254_curve, multiples_add_up) {
    EXPECT_EQ(to_hex(bn254::add(g1, g1).value()),
              "030644e72e131a029b85045b68181585d97816a916871ca8d3c208c16d87cfd3"
              "15ed738c0e0a7c92e7845f96b2ae9c0a68a6a449e3538fc7ff3ebf7a5a18a2c4");
    EXPECT_EQ(times(0), Blob(64));
    EXPECT_EQ(times(r), Blob(64));
    EXPECT_EQ(join({bn254::add(g1, times(r - 1)).value()}), Blob(64));
    Numbers numbers;
    for (int i = 0; i < 50; ++i) {
        const mpz_class a = i == 0 ? (mpz_class{1} << 256) - 1 : numbers.next(32);
        const mpz_class b = numbers.next(32);
        EXPECT_EQ(join({bn254::add(times(a), times(b)).value()}), times((a + b) % r));
    }
}

TEST_F(bn254_curve, bad_points_are_refused) {
    for (const Blob& bad :
         {join({word(1), word(3)}), join({word(p + 1), word(2)}), join({word(p), word(0)}), Blob(63)}) {
        EXPECT_FALSE(bn254::add(g1, bad));
        EXPECT_FALSE(bn254::multiply(bad, word(1), never));
        EXPECT_FALSE(bn254::pairing_holds(join({bad, g2}), never));
    }
    EXPECT_FALSE(bn254::multiply(g1, Blob(31), never));
    EXPECT_FALSE(bn254::pairing_holds(join({g1, word(0), word(1), word(0), word(2)}), never));
    const Blob outside_the_subgroup =
        join({word(0), word(1), word(hex("d1271953ed9ea0836846e70a1934187998c7f790cb4d7511b7f8da82de048a4")),
              word(hex("2869111d5381f072f8e2728fdb825a51aadd70e52c9830e9ab4b871c0531f1bb"))});
    EXPECT_FALSE(bn254::pairing_holds(join({Blob(64), outside_the_subgroup}), never));
}

TEST_F(bn254_curve, pairings_multiply_across_batches) {
    EXPECT_EQ(bn254::pairing_holds({}, never), true);
    EXPECT_EQ(bn254::pairing_holds(join({g1, Blob(128), Blob(64), g2}), never), true);
    EXPECT_EQ(bn254::pairing_holds(join({g1, g2}), never), false);
    Blob pairs;
    for (int i = 0; i < 40; ++i) pairs = join({pairs, times(3), g2});
    EXPECT_EQ(bn254::pairing_holds(join({pairs, times(r - 120), g2}), never), true);
    EXPECT_EQ(bn254::pairing_holds(join({pairs, times(r - 121), g2}), never), false);
}

class bls12_381 : public testing::Test {
protected:
    using G1 = bls::Points<bls::Group::g1>;
    using G2 = bls::Points<bls::Group::g2>;

    static Blob elements(std::initializer_list<mpz_class> numbers) {
        Blob bytes;
        for (const mpz_class& number : numbers) bytes = join({bytes, encode(number, 48, endian::little)});
        return bytes;
    }

    template <class Group>
    static Blob times(const Blob& point, const mpz_class& scalar) {
        Blob out(point.size());
        EXPECT_TRUE(Group::weighted_sum(point, encode(scalar, 32, endian::little), 1, out, never));
        return out;
    }

    static Blob pair(const Blob& first, const Blob& second) {
        Blob out(576);
        EXPECT_TRUE(bls::pairing(first, second, first.size() / 96, out, never));
        return out;
    }

    template <class Group>
    void check_sums(const Blob& point) const {
        Numbers numbers;
        Blob points, scalars, out(point.size());
        mpz_class total;
        for (int i = 0; i < 70; ++i) {
            const mpz_class weight = numbers.next(32);
            points = join({points, times<Group>(point, i)});
            scalars = join({scalars, encode(weight, 32, endian::little)});
            total += weight * i;
        }
        ASSERT_TRUE(Group::weighted_sum(points, scalars, 70, out, never));
        EXPECT_EQ(out, times<Group>(point, total % r));
        ASSERT_TRUE(Group::add(point, point, out));
        EXPECT_EQ(out, times<Group>(point, 2));
        ASSERT_TRUE(Group::add(point, times<Group>(point, r - 1), out));
        EXPECT_EQ(out, Blob(point.size()));
        EXPECT_FALSE(Group::weighted_sum(points, scalars, 69, out, never));
        EXPECT_FALSE(Group::weighted_sum({}, {}, 0, out, never));
        points.back() ^= std::byte{1};
        EXPECT_FALSE(Group::weighted_sum(points, scalars, 70, out, never));
    }

    const mpz_class p =
        hex("1a0111ea397fe69a4b1ba7b6434bacd764774b84f38512bf6730d2a0f6b0f6241eabfffeb153ffffb9feffffffffaaab");
    const mpz_class r = hex("73eda753299d7d483339d80809a1d80553bda402fffe5bfeffffffff00000001");
    // The outputs of the first vectors of RFC 9380, J.9.2 and J.10.2.
    const Blob g1 = elements(
        {hex("184bb665c37ff561a89ec2122dd343f20e0f4cbcaec84e3c3052ea81d1834e192c426074b02ed3dca4e7676ce4ce48ba"),
         hex("04407b8d35af4dacc809927071fc0405218f1401a6d15af775810e4e460064bcc9468beeba82fdc751be70476c888bf3")});
    const Blob g2 = elements(
        {hex("00e7f4568a82b4b7dc1f14c6aaa055edf51502319c723c4dc2688c7fe5944c213f510328082396515734b6612c4e7bb7"),
         hex("126b855e9e69b1f691f816e48ac6977664d24d99f8724868a184186469ddfd4617367e94527d4b74fc86413483afb35b"),
         hex("0caead0fd7b6176c01436833c79d305c78be307da5f6af6c133c47311def6ff1e0babf57a0fb5539fce7ee12407b0a42"),
         hex("1498aadcf7ae2b345243e281ae076df6de84455d766ab6fcdaad71fab60abb2e8b980a440043cd305db09d283c895e3d")});
};

TEST_F(bls12_381, the_field_agrees_with_gmp) {
    Numbers numbers;
    Blob out(48);
    for (int i = 0; i < 200; ++i) {
        const mpz_class a = i == 0 ? mpz_class{p - 1} : numbers.next(48) % p;
        const mpz_class wide = i == 1 ? 0 : numbers.next(64);
        ASSERT_TRUE(bls::fp_mod(encode(wide, 64, endian::little), out));
        EXPECT_EQ(out, elements({wide % p}));
        ASSERT_TRUE(bls::fp_mul(elements({a}), elements({wide % p}), out));
        EXPECT_EQ(out, elements({a * wide % p}));
        ASSERT_TRUE(bls::fp_exp(elements({a}), encode(wide, 64, endian::little), out));
        EXPECT_EQ(out, elements({power(a, wide, p)}));
    }
    EXPECT_FALSE(bls::fp_mul(elements({p}), elements({1}), out));
    EXPECT_FALSE(bls::fp_exp(elements({p}), Blob(64), out));
    EXPECT_FALSE(bls::fp_exp(elements({1}), Blob(48), out));
    EXPECT_FALSE(bls::fp_mod(Blob(48), out));
}

TEST_F(bls12_381, the_maps_give_the_standard_points) {
    Blob first(96), second(192);
    ASSERT_TRUE(G1::map(
        elements(
            {hex("156c8a6a2c184569d69a76be144b5cdc5141d2d2ca4fe341f011e25e3969c55ad9e9b9ce2eb833c81a908e5fa4ac5f03")}),
        first));
    ASSERT_TRUE(G2::map(
        elements(
            {hex("07355d25caf6e7f2f0cb2812ca0e513bd026ed09dda65b177500fa31714e09ea0ded3a078b526bed3307f804d4b93b04"),
             hex("02829ce3c021339ccb5caf3e187f6370e1e2a311dec9b75363117063ab2015603ff52c3d3b98f19c2f65575e99e8b78c")}),
        second));
    EXPECT_EQ(first, g1);
    EXPECT_EQ(second, g2);
    EXPECT_FALSE(G1::map(elements({p}), first));
    EXPECT_FALSE(G2::map(elements({0, p}), second));
}

TEST_F(bls12_381, the_maps_land_in_the_subgroups) {
    Blob first(96), second(192);
    for (int u = 0; u < 9; ++u) {
        ASSERT_TRUE(G1::map(elements({u}), first) && G2::map(elements({u / 3, u % 3}), second));
        EXPECT_NE(first, Blob(96));
        EXPECT_NE(second, Blob(192));
        EXPECT_EQ(times<G1>(first, r), Blob(96));
        EXPECT_EQ(times<G2>(second, r), Blob(192));
    }
}

TEST_F(bls12_381, weighted_sums_add_up_across_batches) {
    check_sums<G1>(g1);
    check_sums<G2>(g2);
}

TEST_F(bls12_381, the_pairing_is_bilinear) {
    const Blob one = join({elements({1}), Blob(528)});
    EXPECT_NE(pair(g1, g2), one);
    EXPECT_EQ(pair(times<G1>(g1, 6), g2), pair(times<G1>(g1, 2), times<G2>(g2, 3)));
    EXPECT_EQ(pair(join({g1, times<G1>(g1, r - 1)}), join({g2, g2})), one);
    EXPECT_EQ(pair(join({g1, Blob(96)}), join({Blob(192), g2})), one);
    Blob out(576);
    EXPECT_FALSE(bls::pairing({}, {}, 0, out, never));
    EXPECT_FALSE(bls::pairing(g1, elements({1, 0, 1, 0}), 1, out, never));
}

TEST_F(bls12_381, points_outside_the_subgroups_are_accepted) {
    const Blob of_order_3 = elements({0, 2});
    EXPECT_TRUE(is_valid_bls_key(of_order_3));
    EXPECT_EQ(times<G1>(of_order_3, r + 1), elements({0, p - 2}));
    const Blob of_order_13 = elements(
        {hex("0176fc2f711dfc298fdf7fcd73d690ae57494b92d7d59f3b2a17a659d8506933481db839c2e3b442d535a6b2f0e8f6d6"),
         hex("11ae53d79e35cce70e1b3a30d6d5b8578ff370fead8ab0be190208fcabc2fe0fa9a5c65e72b31b414fb53f58fa2a961d"),
         hex("0d07e22d28a2d72ef6483628b36ed6c7ba3d1ec0ecbac4f2b13c0d50a8227b1244a148615c3a131db660441b926a5ff4"),
         hex("172e9b56d6587e08922a1d19b16f29ac5f0ec422aaf9c98e425ac0509a60c9163101a3344d6161addff920a1461e808d")});
    EXPECT_EQ(times<G2>(of_order_13, 13), Blob(192));
    EXPECT_EQ(pair(g1, of_order_13), Blob(576));
}

TEST_F(bls12_381, a_finalizer_key_is_any_point_of_the_curve) {
    EXPECT_TRUE(is_valid_bls_key(g1));
    EXPECT_TRUE(is_valid_bls_key(Blob(96)));
    EXPECT_FALSE(is_valid_bls_key(Blob(95)));
    EXPECT_FALSE(is_valid_bls_key(elements({0, 3})));
    EXPECT_FALSE(is_valid_bls_key(elements({p, 2})));
}

}  // namespace
}  // namespace oribi::test
