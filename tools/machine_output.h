// What `tepui compile --chip` makes of linked programs: their code, and a table of statistics.
#pragma once

#include <map>

#include "backends.h"
#include "commands.h"

namespace tepui::tools {

class MachineOutput {
public:
    explicit MachineOutput(const CompileRequest& request) : request_(request), backend_(backend_of(request.chip)) {}

    // Both report their own failures.
    bool add(const std::string& file, ir::Program program);
    bool finish() const;

private:
    struct Row {
        std::string file;
        std::string_view stage;
        std::vector<uint32_t> figures;
    };

    bool emit(const std::string& file, const MachineShader& shader);
    std::string table() const;
    std::string csv() const;

    const CompileRequest& request_;
    const Backend& backend_;
    std::vector<Row> rows_;
    std::map<std::string, unsigned> names_;  // how often each was given to a file
};

}  // namespace tepui::tools
