#include "compiler/ir/parse.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <unordered_map>

#include "compiler/ir/names.h"
#include "compiler/ir/signature.h"
#include "compiler/ir/texture.h"
#include "compiler/ir/validate.h"

namespace tepui::ir {
namespace {

using Word = std::string_view;
using Words = std::span<const Word>;

// Brackets and `=` are words; commas are only for people.
std::vector<Word> split(std::string_view line) {
    std::vector<Word> words;
    line = line.substr(0, line.find('#'));
    for (size_t start = 0; (start = line.find_first_not_of(" \t\r,", start)) != Word::npos;
         start += words.back().size()) {
        words.push_back(line.substr(start, std::max<size_t>(1, line.find_first_of(" \t\r,[]=", start) - start)));
    }
    return words;
}

template <class Enum>
bool set_from(std::span<const std::string_view> table, Word word, Enum& value) {
    const auto found = std::find(table.begin(), table.end(), word);
    if (found != table.end()) value = static_cast<Enum>(found - table.begin());
    return found != table.end();
}

Failure unexpected(Word word, const char* expected) { return {fmt::format("`{}` is not {}", word, expected)}; }

template <class T, class... Base>
bool parse_whole(Word word, T& number, Base... base) {
    const auto [end, error] = std::from_chars(word.begin(), word.end(), number, base...);
    return error == std::errc() && end == word.end();
}

Result<uint64_t> parse_integer(Word word, uint64_t all_bits = ~uint64_t{0}) {
    const bool negative = word.starts_with('-'), hex = word.starts_with("0x");
    uint64_t number = 0;
    if (!parse_whole(word.substr(hex ? 2 : negative), number, hex ? 16 : 10) || number > all_bits) {
        return unexpected(word, "a number that fits");
    }
    return (negative ? 0 - number : number) & all_bits;
}

Result<uint64_t> parse_texture_access(Words words) {
    TextureAccess access{.entry = static_cast<uint8_t>(TRY(parse_integer(words[0], UINT8_MAX)))};
    for (const Word word : words.subspan(1)) {
        bool* flag = word == "array"    ? &access.array
                     : word == "shadow" ? &access.shadow
                     : word == "offset" ? &access.offset
                                        : nullptr;
        if (flag) {
            *flag = true;
        } else if (!set_from(names::dimensions, word, access.dimension) && !set_from(names::kinds, word, access.kind) &&
                   !set_from(names::components, word, access.component) &&
                   !set_from(names::atomic_ops, word, access.atomic)) {
            return unexpected(word, "part of a texture access");
        }
    }
    return access.pack();
}

// `words` are those within the brackets.
Result<uint64_t> parse_immediate(Op op, Words words) {
    if (words.empty()) return 0;
    const Immediate kind = immediate_of(op);
    if (kind == Immediate::texture_access) return parse_texture_access(words);
    if (kind == Immediate::number && words.size() == 1) return parse_integer(words[0]);
    uint64_t number = 0;
    if (kind == Immediate::system_value && words.size() == 1 && set_from(names::system_values, words[0], number))
        return number;
    AtomicAccess access;
    if (kind != Immediate::atomic_access || words.size() != 2 || !set_from(names::atomic_ops, words[1], access.op)) {
        return unexpected(words.back(), "what the opcode takes in brackets");
    }
    access.entry = TRY(parse_integer(words[0], UINT8_MAX));
    return access.pack();
}

class Parser {
public:
    Result<void> parse_line(Words words) {
        if (words[0] == "local") return parse_local(words);
        const size_t equals = std::find(words.begin(), words.end(), "=") - words.begin();
        const Words results = words.first(equals < words.size() ? equals : 0);
        if (equals < words.size()) words = words.subspan(equals + 1);
        const bool exact = !words.empty() && words[0] == "exact";
        words = words.subspan(exact);
        const bool relaxed = !words.empty() && words[0] == "relaxed";
        words = words.subspan(relaxed);

        const std::optional<Op> op = words.empty() ? std::nullopt : find_op(words[0]);
        if (!op || op == Op::constant) return unexpected(words.empty() ? "" : words[0], "an opcode");
        words = words.subspan(1);
        uint64_t immediate = 0;
        if (!words.empty() && words[0] == "[") {
            const size_t close = std::find(words.begin(), words.end(), "]") - words.begin();
            if (close == words.size()) return Failure{"a `]` is missing"};
            immediate = TRY(parse_immediate(*op, words.subspan(1, close - 1)));
            words = words.subspan(close + 1);
        }
        if (info(*op).operands != OpInfo::many && info(*op).operands != words.size()) {
            return Failure{fmt::format("{} takes {} operands", info(*op).name, info(*op).operands)};
        }
        if (op == Op::load_local && immediate >= function_.locals.size()) return Failure{"there is no such local"};

        std::vector<Value> operands;
        for (const Word word : words) operands.push_back(TRY(parse_operand(word)));
        append(function_, *op, operands, immediate).exact = exact;
        function_.instrs.back().relaxed = relaxed;
        return define(results, *op, operands, immediate);
    }

    Function& function() { return function_; }

private:
    Result<void> parse_local(Words words) {
        Local local;
        if (words.size() != 6 || TRY(parse_integer(words[2])) != function_.locals.size() ||
            !set_from(names::widths, words[4], local.width)) {
            return Failure{fmt::format("expected local[{}], a width and a length", function_.locals.size())};
        }
        local.length = TRY(parse_integer(words[5], UINT32_MAX));
        function_.locals.push_back(local);
        return {};
    }

    Value constant(uint64_t bits, Width width) {
        append(function_, Op::constant, {}, bits);
        return append_result(function_, width);
    }

    Result<Value> parse_operand(Word word) {
        if (word.starts_with('%')) {
            const auto found = values_.find(word);
            if (found == values_.end()) return unexpected(word, "defined");
            return found->second;
        }
        if (word == "true" || word == "false") return constant(word == "true", Width::b1);
        Width width = Width::b32;
        if (const size_t colon = word.find(':'); colon != Word::npos) {
            if (!set_from(names::widths, word.substr(colon + 1), width))
                return unexpected(word.substr(colon + 1), "a width");
            word = word.substr(0, colon);
        }
        if (word.starts_with("0x") || word.find_first_of(".ei") == Word::npos) {
            return constant(TRY(parse_integer(word, all_ones(width))), width);
        }
        if (float number = 0; width == Width::b32 && parse_whole(word, number))
            return constant(float_bits(number, width), width);
        if (double number = 0; width == Width::b64 && parse_whole(word, number))
            return constant(float_bits(number, width), width);
        return unexpected(word, "a value");
    }

    Result<void> define(Words results, Op op, std::span<const Value> operands, uint64_t immediate) {
        // Control flow gives results like the values that it is given.
        std::vector<Value> models(operands.begin(), operands.end());
        if (op == Op::loop) {
            exits_.emplace_back();
        } else if (op == Op::break_if && !exits_.empty() && !models.empty()) {
            exits_.back().assign(models.begin() + 1, models.end());
        } else if (op == Op::end_loop && !exits_.empty()) {
            models = std::move(exits_.back());
            exits_.pop_back();
        }
        for (size_t i = 0; i < results.size(); ++i) {
            const bool modelled = info(op).is(OpInfo::control) && i < models.size();
            const Width width =
                modelled ? function_.width(models[i]) : result_width(function_, op, operands, immediate);
            if (!results[i].starts_with('%') || !values_.emplace(results[i], append_result(function_, width)).second) {
                return unexpected(results[i], "a new name");
            }
        }
        return {};
    }

    Function function_;
    std::unordered_map<Word, Value> values_;
    std::vector<std::vector<Value>> exits_;  // of each open loop: what its last break gives
};

}  // namespace

Result<Function> parse_function(std::string_view text) {
    constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
    if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
    Parser parser;
    std::vector<uint32_t> lines;  // by instruction
    uint32_t line = 0;
    const auto at_line = [](uint32_t number, const std::string& message) {
        return Failure{fmt::format("line {}: {}", number, message)};
    };
    while (!text.empty()) {
        ++line;
        const size_t length = std::min(text.find('\n'), text.size() - 1) + 1;
        const std::vector<Word> words = split(text.substr(0, length - (text[length - 1] == '\n')));
        text.remove_prefix(length);
        if (words.empty()) continue;
        if (const auto parsed = parser.parse_line(words); !parsed) return at_line(line, parsed.error().message);
        lines.resize(parser.function().instrs.size(), line);
    }
    size_t culprit = lines.size();
    if (const auto valid = validate(parser.function(), &culprit); !valid) {
        return at_line(culprit < lines.size() ? lines[culprit] : line, valid.error().message);
    }
    return std::move(parser.function());
}

}  // namespace tepui::ir
