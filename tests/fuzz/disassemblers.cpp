// Any words have a text, which assembles back to them. The first byte picks the chip.
#include "backends.h"
#include "fuzz.h"

namespace tepui::fuzzing {

void fuzz(Input input) {
    const std::string chip = input.one_of(tools::compiler_chips());
    const tools::Backend& backend = tools::backend_of(chip);
    tools::Code code(input.rest());
    code.resize(code.size() - code.size() % backend.word_bytes);

    const std::string text = backend.disassemble(chip, code);
    Result<tools::Code> again = backend.assemble(chip, text);
    require(bool(again), again ? "" : text + again.error().message);
    // Adreno's programs are padded with zeros, which are nops.
    const size_t size = std::max(code.size(), again->size());
    code.resize(size);
    again->resize(size);
    require(*again == code, text);
}

}  // namespace tepui::fuzzing
