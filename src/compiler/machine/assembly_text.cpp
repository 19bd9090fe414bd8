#include "compiler/machine/assembly_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

namespace tepui::machine {
namespace {

constexpr size_t longest_quotation = 24;

Result<void> check_version(std::string_view text, std::string_view signature, unsigned newest) {
    if (!text.starts_with(';')) return {};
    text.remove_prefix(std::min(text.find_first_not_of(" \t", 1), text.size()));
    if (!text.starts_with(signature)) return {};
    unsigned version = 0;
    if (std::from_chars(text.data() + signature.size(), text.data() + text.size(), version).ec != std::errc())
        return at_line(1, "expected a number for the version");
    if (version == 0 || version > newest)
        return at_line(1, fmt::format("the text has version {}, and this release reads up to {}", version, newest));
    return {};
}

}  // namespace

Result<std::string> plain_assembly(std::string_view text, std::string_view signature, unsigned newest) {
    if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
    if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff"))
        return at_line(1, "the text is UTF-16; save it as UTF-8");
    TRY(check_version(text, signature, newest));

    std::string plain(text);
    for (size_t at = 0; at < plain.size(); ++at) {
        if (plain[at] == '\r') plain[at] = text.substr(at).starts_with("\r\n") ? ' ' : '\n';
    }
    for (size_t at = 0; (at = plain.find_first_of(";/", at)) != std::string::npos;) {
        const std::string_view rest = std::string_view(plain).substr(at);
        const bool is_block = rest.starts_with("/*");
        if (!is_block && !rest.starts_with(';') && !rest.starts_with("//")) {
            ++at;
            continue;
        }
        const size_t end = is_block ? rest.find("*/", 2) : std::min(rest.find('\n'), rest.size());
        if (end == std::string_view::npos)
            return at_line(1 + std::count(plain.data(), plain.data() + at, '\n'), "the comment is never closed");
        for (size_t left = end + (is_block ? 2 : 0); left > 0; --left, ++at) {
            if (plain[at] != '\n') plain[at] = ' ';
        }
    }
    return plain;
}

Failure at_line(size_t line, std::string_view message) { return {fmt::format("{}: {}", line, message)}; }

std::string quoted(std::string_view text) {
    std::string result;
    for (const char c : text.substr(0, longest_quotation))
        result += c >= ' ' && c <= '~' ? std::string(1, c) : fmt::format("\\x{:02x}", static_cast<uint8_t>(c));
    return fmt::format("'{}'", result);
}

}  // namespace tepui::machine
