// Fetches vertices, runs their shader, and puts its outputs at their locations in the VPC.
#pragma once

#include "sim/adreno/setup.h"
#include "sim/reference/assembly.h"

namespace tepui::sim::adreno {

struct InputPrimitive {
    Primitive indices;
    uint32_t instance, id;
    bool ends_instance;
};

// The vertices of a wave.
struct VertexIds {
    Lanes index, instance;
    unsigned count = 0;
};

// The stages before the last find their place in local memory by this. Mesa's ir3_nir_lower_tess.c has its fields.
constexpr uint32_t header_of(uint32_t primitive, uint32_t vertex, uint32_t invocation, uint32_t thread) {
    return primitive | vertex << 6 | invocation << 11 | thread << 16;
}

// A shader that makes one vertex in each lane.
class VertexSource {
public:
    virtual ~VertexSource() = default;
    // Gives the wave its inputs. The caller may add more before it runs.
    virtual Wave& start(const VertexIds& ids, std::span<std::byte> local) = 0;
    virtual void run(Wave& wave) = 0;
    // In which it hands the primitive's ID to the next stage.
    virtual uint32_t primitive_id_register() const = 0;
};

class VertexShader final : public VertexSource {
public:
    explicit VertexShader(Machine& machine);

    Wave& start(const VertexIds& ids, std::span<std::byte> local) override;
    void run(Wave& wave) override { shader_.run(wave); }
    uint32_t primitive_id_register() const override { return machine_.registers.get<VfdCntl1>().regid4primid; }

private:
    struct Attribute {
        ElementFormat format;
        uint64_t address;
        uint32_t size, stride, offset;
        uint32_t step_rate;  // 0 if it goes by vertex
        VfdDestCntl destination;
    };

    void fetch(const Attribute& attribute, const VertexIds& ids, Wave& wave);

    Machine& machine_;
    Shader shader_;
    std::vector<Attribute> attributes_;
    uint32_t first_vertex_, first_instance_;
};

// What the last stage's waves leave.
class Outputs {
public:
    Outputs(const StateRegisters& registers, const OutputRegisters& own);

    void read(const Wave& wave, unsigned lanes);
    VertexWords operator[](unsigned lane) const { return std::span(words_).subspan(size_t{lane} * stride_, stride_); }

private:
    struct Copy {
        uint32_t reg, location;
    };

    std::vector<Copy> copies_;
    uint32_t stride_;
    std::vector<uint32_t> words_;
};

// Without a geometry shader. Primitives share the vertices of one wave.
class VertexStage {
public:
    VertexStage(Machine& machine, VertexSource& source, Setup& setup);

    void add(InputPrimitive primitive);
    void finish();

private:
    uint32_t lane_of(uint32_t index, uint32_t instance);

    Setup& setup_;
    VertexSource& source_;
    Outputs outputs_;
    VertexIds ids_;
    std::array<uint8_t, 256> recent_{};    // lanes, by a hash of the index
    std::vector<InputPrimitive> waiting_;  // with lanes for indices
};

}  // namespace tepui::sim::adreno
