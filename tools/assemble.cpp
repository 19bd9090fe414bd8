// `tepui asm` and `tepui disasm`.
#include <fmt/core.h>

#include "backends.h"
#include "commands.h"
#include "files.h"

namespace tepui::tools {

int assemble(const AssemblyRequest& request) {
    const Result<std::string> text = read_file(request.file);
    if (!text) return report(request.file, text.error());
    const Result<Code> code = backend_of(request.chip).assemble(request.chip, *text);
    if (!code) return report_assembly(request.file, code.error());
    const Result<void> written = write_binary(request.output, *code);
    return written ? 0 : report(request.output, written.error());
}

int disassemble(const AssemblyRequest& request) {
    const Backend& backend = backend_of(request.chip);
    const Result<Code> code = read_file(request.file);
    if (!code) return report(request.file, code.error());
    if (code->size() % backend.word_bytes != 0) {
        return report(request.file, {fmt::format("it has {} bytes, and code for {} is in words of {}", code->size(),
                                                 request.chip, backend.word_bytes)});
    }
    const Result<void> written = write_file(request.output, backend.disassemble(request.chip, *code));
    return written ? 0 : report(request.output, written.error());
}

}  // namespace tepui::tools
