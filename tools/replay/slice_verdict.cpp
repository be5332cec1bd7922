#include "tools/replay/slice_verdict.hpp"

#include <map>
#include <numeric>

namespace oribi::replay {
namespace {

using namespace chain;
using Kind = Verdict::Kind;

Verdict judge_alone(const Slice& slice, const SliceResult& result) {
    const bool is_proven = result.origin && result.origin->is_genesis();
    if (!result.end) return {result.diverged ? Kind::wrong : Kind::not_run, "FAILED: " + result.error, is_proven};
    const std::string hash = to_hex(result.end->spring);
    if (!slice.expected_hash) return {Kind::passed, "passed with no hash to compare; it is " + hash, is_proven};
    if (result.passes_alone(slice)) return {Kind::passed, "passed", is_proven};
    return {Kind::wrong,
            concat("FAILED: the integrity hash is ", hash, ", not ", to_hex(*slice.expected_hash),
                   result.end->leap ? ", and Leap's is " + to_hex(*result.end->leap) : ""),
            is_proven};
}

struct Judged {
    std::size_t number;
    const Slice& slice;
    const SliceResult& result;
    Verdict& verdict;
};

/// A hash in the manifest says which of two slices that do not meet is wrong. Without one, both fail.
void judge_seam(const Judged& before, const Judged& after) {
    const std::optional<Origin>& origin = after.result.origin;
    if (!origin || origin->hashes.spring == Digest{}) return;
    const std::optional<Digest>& expected = before.slice.expected_hash;
    const std::optional<StateHashes>& end = before.result.end;
    const bool is_met = end && end->spring == origin->hashes.spring;
    if (is_met || (expected && origin->hashes.include(*expected))) {
        const bool is_vouched =
            expected ? !is_met || before.result.passes_alone(before.slice) : before.verdict.is_proven;
        after.verdict.is_proven |= is_vouched && !origin->is_assumed;
        if (!expected && before.verdict.passed())
            before.verdict.text =
                concat("passed, and meets slice ", after.number, " in the state ", to_hex(end->spring));
        return;
    }
    // A slice that began in a wrong state says nothing about the next one.
    if (!expected && (!end || before.verdict.kind == Kind::wrong_start)) return;
    const std::string start = to_hex(origin->hashes.spring), right = to_hex(expected ? *expected : end->spring);
    after.verdict = {Kind::wrong_start, concat("FAILED: its snapshot has the integrity hash ", start, ", but slice ",
                                               before.number, expected ? " must end with " : " ends with ", right)};
    if (expected || !before.verdict.passed()) return;
    before.verdict.kind = Kind::next_differs;
    before.verdict.text =
        concat("FAILED: the integrity hash is ", right, ", but the snapshot of slice ", after.number, " has ", start);
}

}  // namespace

std::vector<std::size_t> in_order(std::span<const Slice> slices) {
    std::vector<std::size_t> order(slices.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](std::size_t i) { return std::pair{slices[i].start, slices[i].end}; });
    return order;
}

std::vector<Verdict> judge(std::span<const Slice> slices, std::span<const SliceResult> results) {
    std::vector<Verdict> verdicts(slices.size());
    const auto judged = [&](std::size_t i) { return Judged{i, slices[i], results[i], verdicts[i]}; };
    std::map<std::uint32_t, std::vector<std::size_t>> by_end;
    for (const std::size_t i : in_order(slices)) {
        verdicts[i] = judge_alone(slices[i], results[i]);
        for (const std::size_t before : by_end[slices[i].start]) judge_seam(judged(before), judged(i));
        by_end[slices[i].end].push_back(i);
    }
    return verdicts;
}

}  // namespace oribi::replay
