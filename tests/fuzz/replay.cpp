// Stands in for libFuzzer: runs a target on the files that it is given or, without any, on seeded noise.
#include <algorithm>
#include <fstream>
#include <random>

#include "fuzz.h"

int main(int count, char** arguments) {
    using namespace tepui::fuzzing;
    for (const char* path : std::span(arguments, count).subspan(1)) {
        std::ifstream file(path, std::ios::binary);
        require(file.is_open(), path);
        fuzz(Input(std::string(std::istreambuf_iterator<char>(file), {})));
    }
    for (unsigned seed = 0; count == 1 && seed < 100; ++seed) {
        std::string noise(size_t{1} << seed % 12, 0);
        std::ranges::generate(noise, std::mt19937(seed));
        fuzz(Input(noise));
    }
}
