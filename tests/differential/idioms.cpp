// Shapes that Oribi's own passes look for, and that a random tree would almost never have.
#include "tests/differential/body.hpp"

#include <utility>

namespace oribi::differential {

using enum ValueType;

namespace {

struct Width {
    Named load;
    Named store;
    std::uint32_t bytes;
};

constexpr Width widths[] = {{"i64.load8_u", "i64.store8", 1},
                            {"i64.load16_s", "i64.store16", 2},
                            {"i64.load32_u", "i64.store32", 4},
                            {"i64.load", "i64.store", 8}};

}  // namespace

/// A counted loop over one or two arrays, which may overlap, wrap, or run past either end of the memory.
void Body::sweep() {
    plan_.writes_memory = true;
    const Width& width = random_.pick(widths);
    const std::uint32_t unrolled = random_.pick({1, 1, 2, 4});
    const std::uint32_t step = width.bytes * unrolled * (random_.percent(75) ? 1 : -1U);
    const std::uint32_t to = add_local(i32), from = add_local(i32), left = add_local(i32), sum = variable(i64);
    for (const std::uint32_t array : {to, from}) {
        random_.percent(25) ? void(out_.i32(random_.pick({600U, 3000U, 63'000U, 65'000U}))) : address();
        out_.op("local.set", array);
    }
    random_.percent(50) ? masked(127) : void(out_.i32(random_.below(150)));
    out_.i32(1).op("i32.add").op("local.set", left);
    steps_ += 150 * repeats_;

    const bool stores = random_.percent(70), by_offset = random_.percent(50);
    const Named combine = random_.pick<Named>({"i64.add", "i64.xor", "i64.sub"});
    open("loop", {}, false);
    for (std::uint32_t at = 0; at < unrolled * width.bytes; at += width.bytes) {
        const auto element = [&](std::uint32_t array) {
            out_.op("local.get", array).i32(by_offset ? 0 : at).op("i32.add");
        };
        if (stores) element(to);
        element(from);
        out_.op(width.load, 0).number(by_offset ? at : 0).op("local.get", sum).op(combine);
        stores ? out_.op(width.store, 0).number(by_offset ? at : 0) : out_.op("local.set", sum);
    }
    for (const std::uint32_t array : {to, from})
        out_.op("local.get", array).i32(step).op("i32.add").op("local.set", array);
    out_.op("local.get", left).i32(1).op("i32.sub").op("local.tee", left).op("br_if", 0);
    close();
    out_.op("local.get", to).op("local.set", *assigned_.insert(variable(i32)).first);
    assigned_.insert(sum);
}

/// An unrolled loop that combines neighbouring elements, and may keep a sum in memory or in a local. Now and then one
/// of its copies differs from the others, or the stores come in another order.
void Body::stencil() {
    struct Kind {
        ValueType type;
        Named load, store;
        std::array<Named, 3> operators;
        std::uint32_t bytes;
    };
    static constexpr Kind kinds[] = {{i32, "i32.load", "i32.store", {"i32.add", "i32.mul", "i32.sub"}, 4},
                                     {f32, "f32.load", "f32.store", {"f32.add", "f32.mul", "f32.div"}, 4},
                                     {f64, "f64.load", "f64.store", {"f64.add", "f64.mul", "f64.min"}, 8},
                                     {f64, "f64.load", "f64.store", {"f64.sub", "f64.mul", "f64.add"}, 8}};
    plan_.writes_memory = true;
    const Kind& kind = kinds[themes_.floats ? random_.below(std::size(kinds)) : 0];
    const std::uint32_t unrolled = random_.pick({1, 2, 2, 3, 4}), bytes = kind.bytes * random_.pick({1, 1, 1, 1, 3});
    const std::uint32_t step = bytes * unrolled * (random_.percent(85) ? 1 : -1U), rounds = random_.between(4, 40);
    const std::uint32_t to = add_local(i32), fixed = add_local(i32), end = add_local(i32),
                        carried = variable(kind.type);
    const std::uint32_t from = random_.percent(25) ? to : add_local(i32);
    for (const std::uint32_t array : {fixed, from, to}) {
        random_.percent(70) ? void(out_.i32(random_.pick({2000U, 2024U, 5000U, 9000U, 64'000U}))) : address();
        out_.op("local.set", array);
        for (unsigned count = 0; count < 4; ++count) {
            const std::uint32_t element = random_.below(6);
            out_.op("local.get", array).constant(random_.edgy(kind.type)).op(kind.store, 0).number(element * bytes);
        }
    }
    out_.op("local.get", to).i32(step * rounds).op("i32.add").op("local.set", end);
    steps_ += 40 * repeats_;

    // Each of three terms is an element of one of the arrays, the fixed element, or the local.
    const std::array sources{from, from, to, fixed, carried};
    std::array<std::pair<std::uint32_t, std::uint32_t>, 3> terms;
    for (auto& [source, neighbour] : terms) {
        source = random_.pick(sources);
        neighbour = random_.below(3);
    }
    const std::uint32_t target = random_.pick({to, to, to, fixed, carried}), own = random_.below(3);
    const std::uint32_t first = random_.below(3), second = random_.below(3), odd_one = random_.below(4 * unrolled);
    const bool backwards = random_.percent(15), keeps_last = random_.percent(20);
    open("loop", {}, false);
    for (std::uint32_t copy = 0; copy < unrolled; ++copy) {
        const auto at = [&](std::uint32_t array, std::uint32_t neighbour) {
            return array == fixed ? 0 : ((backwards ? unrolled - 1 - copy : copy) + neighbour) * bytes;
        };
        if (target != carried) out_.op("local.get", target).i32(at(target, own)).op("i32.add");
        for (std::size_t i = 0; i < terms.size(); ++i) {
            const auto [source, neighbour] = terms[copy == odd_one && i < 2 ? 1 - i : i];
            out_.op("local.get", source);
            if (source != carried) out_.op(kind.load, 0).number(at(source, neighbour));
            if (i == 2 && keeps_last) out_.op("local.tee", carried);
            if (i > 0) out_.op(kind.operators[i == 1 ? first : second]);
        }
        target != carried ? out_.op(kind.store, 0).number(0) : out_.op("local.set", carried);
    }
    if (from != to) out_.op("local.get", from).i32(step).op("i32.add").op("local.set", from);
    out_.op("local.get", to)
        .i32(step)
        .op("i32.add")
        .op("local.tee", to)
        .op("local.get", end)
        .op("i32.ne")
        .op("br_if", 0);
    close();
    assigned_.insert(carried);
}

/// Clears some words and stores into them, each field by an addition to one pointer.
void Body::fields() {
    plan_.writes_memory = true;
    const std::uint32_t base = random_.below(2), first = random_.pick({0U, 3U, 8U, -16U});
    const auto field = [&](std::uint32_t offset) { out_.op("local.get", base).i32(first + offset).op("i32.add"); };
    for (const std::uint32_t offset : {16, 0, 8}) {
        field(offset);
        out_.constant(random_.percent(70) ? Value{std::int64_t{0}} : random_.edgy(i64)).op("i64.store", 0).number(0);
    }
    for (unsigned count = random_.between(1, 4); count > 0; --count) {
        field(random_.below(22));
        random_.percent(80) ? leaf(i64) : expression(i64);
        out_.op(random_.pick(widths).store, 0).number(0);
    }
}

/// The loop of a bytecode interpreter, which may test the range of an opcode before its table does.
void Body::interpreter_loop() {
    const std::uint32_t opcode = add_local(i32), left = add_local(i32), cases = random_.between(2, 5);
    const std::uint32_t entries = random_.between(17, 30), shift = random_.pick({0, 0, 2});
    const std::uint64_t repeats = std::exchange(repeats_, repeats_ * 12);
    masked(31);
    out_.op("local.set", opcode).i32(12).op("local.set", left);
    open("loop", {}, false);
    for (unsigned count = 0; count < cases; ++count) open("block", {});
    const auto index = [&] { out_.op("local.get", opcode).i32(shift).op("i32.sub"); };
    if (random_.percent(60)) {
        index();
        out_.i32(entries + random_.below(5) - 2).op("i32.gt_u").op("br_if", random_.below(cases));
    }
    index();
    out_.op("br_table", entries);
    for (std::uint32_t entry = 0; entry <= entries; ++entry) out_.number(random_.below(cases));
    for (unsigned open_cases = cases; open_cases-- > 0;) {
        close();
        if (open_cases > 0) statement();
        if (open_cases > 1) out_.op("br", open_cases - 1);
    }
    out_.op("local.get", opcode).i32(7).op("i32.add").i32(31).op("i32.and").op("local.set", opcode);
    out_.op("local.get", left).i32(1).op("i32.sub").op("local.tee", left).op("br_if", 0);
    close();
    repeats_ = repeats;
}

}  // namespace oribi::differential
