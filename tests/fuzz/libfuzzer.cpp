#include "fuzz.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
    tepui::fuzzing::fuzz(tepui::fuzzing::Input({data, size}));
    return 0;
}
