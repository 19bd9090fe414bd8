#pragma once

#include <gtest/gtest.h>

namespace tepui::sim {

// Whether a fault's message has all of these in it.
inline testing::AssertionResult says(const std::string& message, std::initializer_list<const char*> parts) {
    for (const char* part : parts)
        if (message.find(part) == std::string::npos)
            return testing::AssertionFailure() << "'" << message << "' lacks '" << part << "'";
    return testing::AssertionSuccess();
}

}  // namespace tepui::sim
