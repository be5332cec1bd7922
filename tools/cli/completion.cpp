#include "tools/cli/completion.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

namespace oribi::cli {
namespace {

std::span<const std::string> dashed_names(const Usage::Option& option) {
    return std::span{option.names}.subspan(option.positional() ? 1 : 0);
}

/// With spaces between them. A value that is free has a name in capitals, and gives none.
std::string choices(const Usage::Option& option) {
    if (option.value.empty() || option.value.front() < 'a') return "";
    std::string words = option.value;
    std::ranges::replace(words, '|', ' ');
    return words;
}

/// With a backslash before each of `special`.
std::string protect(std::string_view text, std::string_view special) {
    std::string result;
    for (const char c : text) result.append(special.find(c) != std::string_view::npos ? 1 : 0, '\\').push_back(c);
    return result;
}

/// The cases that choose `words` for one command.
std::string bash_cases(const Usage& command) {
    std::string cases;
    std::vector<std::string> names;
    for (const Usage::Option& option : command.options) {
        for (const std::string& name : dashed_names(option)) {
            names.push_back(name);
            if (const std::string words = choices(option); !words.empty())
                cases += fmt::format("    '{} {} '*) words='{}' ;;\n", command.name, name, words);
        }
    }
    return cases + fmt::format("    '{} '*' -'*) words='{}' ;;\n", command.name, fmt::join(names, " "));
}

std::string zsh_word(std::string_view text) {
    std::string word = "'";
    for (const char c : text) word += c == '\'' ? R"('\'')" : std::string{c};
    return word + "'";
}

/// What `_arguments` is told of one command.
std::string zsh_specifications(const Usage& command) {
    constexpr std::string_view special = "\\[]:";
    std::string lines;
    for (const Usage::Option& option : command.options) {
        const std::string words = choices(option);
        const std::string value =
            fmt::format(":{}:{}", protect(option.value.empty() ? option.names.front() : option.value, special),
                        words.empty() ? "_files" : "(" + words + ")");
        for (const std::string& name : dashed_names(option))
            lines += zsh_word(fmt::format("{}{}{}[{}]{}", option.repeats ? "*" : "", name,
                                          option.flag              ? ""
                                          : name.starts_with("--") ? "="
                                                                   : "+",
                                          protect(option.help, special), option.flag ? "" : value)) +
                     " \\\n        ";
    }
    return lines + "'*:file:_files'";
}

std::string fish_word(std::string_view text) { return "'" + protect(text, "\\'") + "'"; }

std::string fish_options(const Usage& command, const std::string& condition) {
    std::string lines;
    for (const Usage::Option& option : command.options) {
        if (dashed_names(option).empty()) continue;
        lines += "complete -c oribi -n " + fish_word(condition);
        for (const std::string& name : dashed_names(option))
            lines += name.starts_with("--") ? " -l " + name.substr(2) : " -s " + name.substr(1);
        if (const std::string words = choices(option); !option.flag)
            lines += words.empty() ? " -r" : " -x -a " + fish_word(words);
        lines += " -d " + fish_word(option.help) + "\n";
    }
    return lines;
}

}  // namespace

std::string bash_completion(const Usage& program) {
    std::string commands;
    std::string cases;
    for (const Usage& command : program.commands) {
        commands += command.name + " ";
        cases += bash_cases(command);
    }
    return fmt::format(R"sh(_oribi() {{
    local words=
    case "${{COMP_WORDS[1]}} $3 $2" in
{}    esac
    ((COMP_CWORD > 1)) || words='{}--help --version'
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}}
complete -o default -F _oribi oribi
)sh",
                       cases, commands);
}

std::string zsh_completion(const Usage& program) {
    std::string commands;
    std::string cases;
    for (const Usage& command : program.commands) {
        commands += "\n            " + zsh_word(command.name + ":" + command.help);
        cases += fmt::format("    {}) _arguments -S \\\n        {} ;;\n", command.name, zsh_specifications(command));
    }
    for (const Usage::Option& option : program.options)
        commands += "\n            " + zsh_word(option.names.back() + ":" + option.help);
    // The last line serves both ways of loading it: from `fpath`, and by `source`.
    return fmt::format(R"sh(#compdef oribi
_oribi() {{
    if ((CURRENT == 2)); then
        local -a choices=({})
        _describe command choices
        return
    fi
    shift words
    ((CURRENT--))
    case $words[1] in
{}    esac
}}
if [[ $funcstack[1] == _oribi && $zsh_eval_context[-1] != file ]]; then _oribi "$@"; else compdef _oribi oribi; fi
)sh",
                       commands, cases);
}

std::string fish_completion(const Usage& program) {
    // Only the second word names the command: a file or an argument may be called `run` too.
    std::string script = R"(function __oribi_command_is
    set -l words (commandline -opc)
    test "$words[2]" = "$argv[1]"
end
)";
    script += fish_options(program, "__oribi_command_is");
    for (const Usage& command : program.commands)
        script += fmt::format("complete -c oribi -n __oribi_command_is -f -a {} -d {}\n{}", command.name,
                              fish_word(command.help), fish_options(command, "__oribi_command_is " + command.name));
    return script;
}

}  // namespace oribi::cli
