// Stands in for libFuzzer, whose options it ignores: runs a target on the folders that it is given, and on seeded
// noise.
#include <algorithm>
#include <filesystem>
#include <fstream>
#include <random>

#include "fuzz.h"

int main(int count, char** arguments) {
    using namespace tepui::fuzzing;
    for (const char* argument : std::span(arguments, count).subspan(1)) {
        if (*argument == '-') continue;
        for (const std::filesystem::path& path : std::filesystem::directory_iterator(argument)) {
            fmt::print(stderr, "{}\n", path.native());
            fuzz(Input(std::string(std::istreambuf_iterator<char>(std::ifstream(path).rdbuf()), {})));
        }
    }
    for (unsigned seed = 0; seed < 100; ++seed) {
        std::string noise(size_t{1} << seed % 12, 0);
        std::ranges::generate(noise, std::mt19937(seed));
        fuzz(Input(noise));
    }
}
