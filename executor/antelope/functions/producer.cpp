#include "executor/antelope/binding.hpp"
#include "executor/antelope/key_checks.hpp"
#include "executor/antelope/producer_format.hpp"

#include <set>

namespace oribi::antelope {
namespace {

void check(bool condition, const auto&... fault) { require(condition, ErrorCode::wasm_execution_error, fault...); }

// The length counts names for the bounds check, but bytes for the copy.
std::uint32_t get_active_producers(Host& host, Array<Name> out) {
    Writer names;
    for (const Producer& producer : host.chain.active_producers()) pack(names, producer.name);
    const Bytes all = names.bytes;
    return copy_some(out.count == 0 ? all : all.first(std::min<std::size_t>(all.size(), out.count)), out.bytes);
}

void check_authority(const Producer& producer, FeatureSet features, bool check_points) {
    std::set<PublicKey> keys;
    std::uint64_t total = 0;
    for (const auto& [key, weight] : producer.authority.keys) {
        require_activated(key, features);
        check(!check_points || is_valid(key), "the producer ", producer.name, " has an invalid key");
        keys.insert(key);
        total += weight;
    }
    check(keys.size() == producer.authority.keys.size(), "the producer ", producer.name, " repeats a key");
    check(producer.authority.threshold != 0 && producer.authority.threshold <= total, "the threshold of the producer ",
          producer.name, " is 0 or out of reach");
}

std::int64_t propose(Host& host, std::vector<Producer> producers, bool check_points) {
    const FeatureSet features = host.chain.features();
    check(!producers.empty() || !features.has(Feature::disallow_empty_producer_schedule), "the schedule is empty");
    std::set<Name> names;
    for (const Producer& producer : producers) {
        (void)host.account(producer.name, ErrorCode::wasm_execution_error);
        check_authority(producer, features, check_points);
        names.insert(producer.name);
    }
    check(names.size() == producers.size(), "the schedule repeats a producer");
    return host.chain.propose_producers(std::move(producers));
}

std::int64_t set_proposed_producers(Host& host, Bytes packed) {
    return propose(host, with_authorities(from_bytes<OldProducers>(packed)), true);
}

std::int64_t set_proposed_producers_ex(Host& host, std::uint64_t format, Bytes packed) {
    check(format <= 1, "unknown format of a producer schedule: ", format);
    return format == 0 ? set_proposed_producers(host, packed)
                       : propose(host, from_bytes<std::vector<Producer>>(packed), false);
}

void set_finalizers(Host& host, std::uint64_t format, Bytes packed) {
    check(format == 0, "unknown format of a finalizer policy: ", format);
    auto [threshold, finalizers] = from_bytes<std::pair<std::uint64_t, std::vector<Finalizer>>>(packed);
    check(!finalizers.empty() && finalizers.size() <= 65536, "a policy has 1 to 65,536 finalizers");
    std::set<Blob> keys;
    std::uint64_t total = 0;
    for (const Finalizer& finalizer : finalizers) {
        check(finalizer.description.size() <= 256, "a finalizer's description is over 256 bytes");
        check(!__builtin_add_overflow(total, finalizer.weight, &total), "the finalizers' weights overflow");
        check(finalizer.key.size() == 96, "a finalizer's key is not 96 bytes long");
        require(is_valid_bls_key(finalizer.key), ErrorCode::assert_exception, "a finalizer's key is invalid");
        check(keys.insert(finalizer.key).second, "two finalizers have the same key");
    }
    check(threshold > total / 2 && threshold <= total, "the finalizers' threshold is not a reachable majority");
    host.chain.propose_finalizers(threshold, std::move(finalizers));
}

constexpr HostRow producer_rows[] = {
    row<get_active_producers, Access::context_aware>("get_active_producers"),
    row<set_proposed_producers, Access::privileged>("set_proposed_producers"),
    row<set_proposed_producers_ex, Access::privileged>("set_proposed_producers_ex", Feature::wtmsig_block_signatures),
    row<set_finalizers, Access::privileged>("set_finalizers", Feature::savanna),
};

}  // namespace

std::span<const HostRow> producer_functions() { return producer_rows; }

}  // namespace oribi::antelope
