#include "executor/antelope/crypto/modular.hpp"

#include <gmpxx.h>

#include <algorithm>
#include <vector>

namespace oribi::antelope::crypto {
namespace {

static_assert(std::same_as<Limb, mp_limb_t>);

/// The lowest limb first.
using Limbs = std::vector<Limb>;

/// Products of two limbs that may pass between two polls. It is enough for any call that a producer accepts.
constexpr std::size_t work_per_poll = 10'000'000;

Bytes without_leading_zeros(Bytes number) {
    return {std::ranges::find_if(number, [](std::byte byte) { return byte != std::byte{0}; }), number.end()};
}

std::size_t limbs_in(Bytes number) { return (number.size() + sizeof(Limb) - 1) / sizeof(Limb); }

Limbs to_limbs(Bytes number) {
    Limbs limbs(limbs_in(number));
    std::ranges::reverse_copy(number, reinterpret_cast<std::byte*>(limbs.data()));
    return limbs;
}

void store(std::span<const Limb> limbs, std::span<std::byte> out) {
    const Bytes bytes = std::as_bytes(limbs).first(std::min(limbs.size_bytes(), out.size()));
    std::fill(std::ranges::copy(bytes, out.rbegin()).out, out.rend(), std::byte{0});
}

/// Limbs as a GMP integer that can only be read.
class View {
public:
    explicit View(std::span<const Limb> limbs) noexcept {
        static constexpr Limb zero = 0;  // GMP may read the first limb of any number.
        mpz_roinit_n(integer_, limbs.empty() ? &zero : limbs.data(), std::ssize(limbs));
    }
    operator mpz_srcptr() const noexcept { return integer_; }

private:
    mpz_t integer_;
};

std::span<const Limb> limbs_of(const mpz_class& number) {
    return {mpz_limbs_read(number.get_mpz_t()), mpz_size(number.get_mpz_t())};
}

/// GMP cannot be interrupted and aborts when it is out of memory. This works in short steps, in memory of its own.
class SteppedRing {
public:
    SteppedRing(Limbs modulus, const Poll& poll)
        : modulus_{std::move(modulus)},
          size_{std::ssize(modulus_)},
          step_{std::clamp<mp_size_t>(work_per_poll / 2 / size_, 1, 1024)},
          sum_(size_ + step_ + 1),
          scratch_(mpn_sec_div_r_itch(std::ssize(sum_), size_)),
          poll_{poll} {}

    /// Horner's rule over pieces of `b`. It may have any size, but `a` is no longer than the modulus.
    Limbs multiply(std::span<const Limb> a, std::span<const Limb> b) {
        Limbs result(size_);
        while (!b.empty() && b.back() == 0) b = b.first(b.size() - 1);
        while (!b.empty()) {
            poll_();
            const mp_size_t count = std::min(step_, std::ssize(b));
            const mp_size_t length = size_ + count + 1;
            std::fill_n(sum_.begin(), length, 0);
            std::ranges::copy(result, sum_.begin() + count);
            for (mp_size_t i = 0; i < count; ++i) {
                const Limb carry = mpn_addmul_1(&sum_[i], a.data(), std::ssize(a), b.last(count)[i]);
                Limb* const above = &sum_[i + a.size()];
                mpn_add_1(above, above, length - i - std::ssize(a), carry);
            }
            mpn_sec_div_r(sum_.data(), length, modulus_.data(), size_, scratch_.data());
            std::copy_n(sum_.begin(), size_, result.begin());
            b = b.first(b.size() - count);
        }
        return result;
    }

    Limbs power(const Limbs& base, Bytes exponent) {
        const Limbs one{1};
        const Limbs factor = multiply(one, base);
        Limbs result = multiply(one, one);
        for (const std::byte byte : exponent) {
            poll_();
            for (std::byte bit{0x80}; bit != std::byte{0}; bit >>= 1) {
                result = multiply(result, result);
                if ((byte & bit) == bit) result = multiply(factor, result);
            }
        }
        return result;
    }

private:
    Limbs modulus_;
    mp_size_t size_;
    mp_size_t step_;
    Limbs sum_;
    Limbs scratch_;
    const Poll& poll_;
};

bool is_quick(Bytes base, Bytes exponent, Bytes modulus) {
    const double width = static_cast<double>(limbs_in(modulus)) + 3;  // Short products have an overhead.
    return width * (width * 8 * static_cast<double>(exponent.size()) + static_cast<double>(limbs_in(base)) + 64) <=
           work_per_poll;
}

}  // namespace

void invert(std::span<Limb> value, std::span<const Limb> modulus) {
    mpz_class inverse;
    if (mpz_invert(inverse.get_mpz_t(), View{value}, View{modulus}) == 0) inverse = 0;
    std::fill(std::ranges::copy(limbs_of(inverse), value.begin()).out, value.end(), 0);
}

void mod_exp(Bytes base, Bytes exponent, Bytes modulus, std::span<std::byte> out, const Poll& poll) {
    for (Bytes* number : {&base, &exponent, &modulus}) *number = without_leading_zeros(*number);
    if (modulus.empty()) return store({}, out);
    if (!is_quick(base, exponent, modulus))
        return store(SteppedRing{to_limbs(modulus), poll}.power(to_limbs(base), exponent), out);
    mpz_class result;
    mpz_powm(result.get_mpz_t(), View{to_limbs(base)}, View{to_limbs(exponent)}, View{to_limbs(modulus)});
    store(limbs_of(result), out);
}

}  // namespace oribi::antelope::crypto
