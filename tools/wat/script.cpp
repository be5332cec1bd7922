#include "tools/wat/script.hpp"

#include "tools/wat/wabt_support.hpp"

#include <wabt/cast.h>

#include <bit>

namespace oribi::text {
namespace {

using wabt::cast;
using Kind = Command::Kind;

Value value_of(const wabt::Const& constant) {
    // wabt keeps a type's code as a signed LEB128 number.
    const auto type = static_cast<ValueType>(constant.type() & 0x7f);
    if (type == ValueType::funcref || type == ValueType::externref) return {type, Slot{constant.ref_bits() + 1, 0}};
    return {type, std::bit_cast<Slot>(constant.vec128())};
}

Pattern pattern_of(const wabt::Const& constant) {
    Pattern pattern{value_of(constant)};
    const bool vector = pattern.value.type() == ValueType::v128;
    const wabt::Type lane_type = vector ? constant.lane_type() : constant.type();
    if (lane_type != wabt::Type::F32 && lane_type != wabt::Type::F64) return pattern;
    const int width = lane_type == wabt::Type::F32 ? 32 : 64, lanes = vector ? 128 / width : 1;
    for (int lane = 0; lane < lanes; ++lane)
        if (constant.is_expected_nan(lane))
            pattern.expect_nan(lane, width, constant.expected_nan(lane) == wabt::ExpectedNan::Canonical);
    return pattern;
}

std::vector<Alternatives> results_of(const wabt::Expectation& expectation) {
    const bool either = expectation.type() == wabt::ExpectationType::Either;
    std::vector<Alternatives> results;
    for (const wabt::Const& constant : expectation.expected) {
        if (!either || results.empty()) results.emplace_back();
        results.back().push_back(pattern_of(constant));
    }
    return results;
}

Command module_command(Kind kind, const wabt::ScriptModule& module) {
    Command command{kind, module.location().line};
    if (const auto* text = wabt::dyn_cast<wabt::TextScriptModule>(&module)) {
        command.module = encode(text->module);
    } else if (const auto* binary = wabt::dyn_cast<wabt::BinaryScriptModule>(&module)) {
        const auto bytes = std::as_bytes(std::span{binary->data});
        command.module.assign(bytes.begin(), bytes.end());
    } else {
        command.kind = Kind::skipped;
    }
    return command;
}

std::string name_of(const wabt::Var& module) { return module.is_name() ? module.name() : std::string{}; }

Command action_command(const wabt::Action& action) {
    Command command{Kind::get, action.loc.line, {}, name_of(action.module_var), action.name};
    if (const auto* invoke = wabt::dyn_cast<wabt::InvokeAction>(&action)) {
        command.kind = Kind::invoke;
        for (const wabt::Const& argument : invoke->args) command.arguments.push_back(value_of(argument));
    }
    return command;
}

Command failing(Command command, const std::string& failure) {
    command.failure = failure;
    return command;
}

template <class Assertion>
Command module_assertion(Kind kind, const wabt::Command& command) {
    return failing(module_command(kind, *cast<Assertion>(&command)->module), cast<Assertion>(&command)->text);
}

template <class Assertion>
Command trap_assertion(const wabt::Command& command) {
    return failing(action_command(*cast<Assertion>(&command)->action), cast<Assertion>(&command)->text);
}

Command convert(const wabt::Command& source) {
    using enum wabt::CommandType;
    switch (source.type) {
    case Module: {
        const wabt::Module& module = cast<wabt::ModuleCommand>(&source)->module;
        return {Kind::module, module.loc.line, encode(module), module.name};
    }
    case ScriptModule: {
        const auto* binary = cast<wabt::ScriptModuleCommand>(&source);
        Command command = module_command(Kind::module, *binary->script_module);
        command.instance = binary->module.name;
        return command;
    }
    case Register: {
        const auto* offer = cast<wabt::RegisterCommand>(&source);
        return {Kind::publish, offer->var.loc.line, {}, name_of(offer->var), offer->module_name};
    }
    case Action: return action_command(*cast<wabt::ActionCommand>(&source)->action);
    case AssertReturn: {
        const auto* assertion = cast<wabt::AssertReturnCommand>(&source);
        Command command = action_command(*assertion->action);
        command.results = results_of(*assertion->expected);
        return command;
    }
    case AssertTrap: return trap_assertion<wabt::AssertTrapCommand>(source);
    case AssertExhaustion: return trap_assertion<wabt::AssertExhaustionCommand>(source);
    case AssertMalformed: return module_assertion<wabt::AssertMalformedCommand>(Kind::refused, source);
    case AssertInvalid: return module_assertion<wabt::AssertInvalidCommand>(Kind::refused, source);
    case AssertUnlinkable: return module_assertion<wabt::AssertUnlinkableCommand>(Kind::unlinkable, source);
    case AssertUninstantiable: return module_assertion<wabt::AssertUninstantiableCommand>(Kind::module, source);
    case AssertException:
        return failing(action_command(*cast<wabt::AssertExceptionCommand>(&source)->action),
                       std::string{uncaught_exception});
    }
    throw std::invalid_argument{"unknown kind of command"};
}

std::vector<Command> parse(std::string_view source) {
    const auto script = parse_text<wabt::Script>(source, wabt::ParseWastScript);
    std::vector<Command> commands;
    for (const auto& command : script->commands) commands.push_back(convert(*command));
    return commands;
}

}  // namespace

void Pattern::set_bits(int lane, int width, std::uint64_t bits) noexcept {
    Slot slot = value.bits();
    (lane * width < 64 ? slot.low : slot.high) |= bits << (lane * width % 64);
    value = {value.type(), slot};
}

void Pattern::expect_nan(int lane, int width, bool canonical) noexcept {
    const std::uint64_t quiet_nan = width == 32 ? 0x7fc0'0000 : 0x7ff8'0000'0000'0000, sign = 1ULL << (width - 1);
    const std::uint64_t free = canonical ? sign : (sign | (sign - 1)) & ~quiet_nan;
    set_bits(lane, width, quiet_nan);
    (lane * width < 64 ? mask.low : mask.high) &= ~(free << (lane * width % 64));
}

bool Pattern::matches(const Value& actual) const noexcept {
    if (referent) return actual.type() == value.type() && referent_of(actual) == *referent;
    const Slot &a = actual.bits(), &b = value.bits();
    const bool equal = ((a.low ^ b.low) & mask.low) == 0 && ((a.high ^ b.high) & mask.high) == 0;
    return actual.type() == value.type() && equal != inverted;
}

std::vector<Command> parse_script(std::string_view source) {
    // What the parser survives there, it survives here.
    in_child_process([&] {
        (void)parse(source);
        return std::vector<std::byte>{};
    });
    return parse(source);
}

}  // namespace oribi::text
