#include "sim/nvidia/tessellation_stage.h"

#include "util/arithmetic.h"

namespace tepui::sim::nvidia {

TessellationStage::TessellationStage(Machine& machine, const Vertices& inputs, bool is_last)
    : machine_(machine),
      inputs_(inputs),
      outputs_(Header(machine, nv::ShaderType::tessellation), is_last && machine.methods.enabled<nv::ColorClamp>()) {
    uint32_t points = machine.methods.get<nv::Patch>().size;
    if (Program::is_enabled(machine, nv::ShaderType::tessellation_control)) {
        const Header& header = control_.emplace(machine, nv::ShaderType::tessellation_control, points).header;
        points = header.invocations;
        if (points == 0 || points > warp_lanes) fault("a patch cannot have {} control points", points);
        control_points_.emplace(header, false).resize(points);
    }
    evaluation_.emplace(machine, nv::ShaderType::tessellation, points);

    const auto parameters = machine.methods.get<nv::TessellationParameters>();
    if (parameters.domain > nv::PatchDomain::quads || parameters.spacing > nv::PatchSpacing::fractional_even)
        fault("TESSELLATION_PARAMETERS is invalid");
    patch_ = {std::array{Domain::isolines, Domain::triangles, Domain::quads}[static_cast<size_t>(parameters.domain)],
              static_cast<Spacing>(parameters.spacing), parameters.output == nv::PatchOutput::points,
              parameters.output == nv::PatchOutput::clockwise};
}

std::span<const NumberedPrimitive> TessellationStage::shade(uint32_t id) {
    id_ = id;
    evaluating_ = false;
    if (control_) control_->run({.lanes = low_bits(control_points_->size()), .attributes = this});
    for (unsigned i = 0; i < nv::TessellationLod::reg_count; ++i) {
        if (!control_) patch_words_[i] = machine_.methods.get<nv::TessellationLod>(i).value;
        (i < 4 ? patch_.outer[i] : patch_.inner[i - 4]) = as_float(patch_words_[i]);
    }
    grid_ = tessellate(patch_);

    evaluating_ = true;
    outputs_.resize(grid_.coordinates.size());
    for (first_ = 0; first_ < outputs_.size(); first_ += warp_lanes)
        evaluation_->run({.lanes = low_bits(outputs_.size() - first_), .attributes = this});
    ++machine_.counters.control_invocations;
    machine_.counters.tessellation_invocations += outputs_.size();
    made_.clear();
    for (const Primitive& shape : grid_.primitives) made_.push_back({shape, id});
    return made_;
}

uint32_t& TessellationStage::patch_word(uint32_t address) { return patch_words_[address / 4 % patch_words_.size()]; }

uint32_t TessellationStage::load(unsigned, unsigned vertex, uint32_t address) {
    if (address & per_patch) return patch_word(address);
    if (address == attribute::primitive_id) return id_;
    const uint32_t place = address & ~of_output;
    if (evaluating_ && address & of_output) {
        if (place / 8 != attribute::patch_coordinates / 8)
            fault("of its outputs, this stage reads only its coordinates");
        return first_ + vertex < outputs_.size() ? as_bits(grid_.coordinates[first_ + vertex][place / 4 % 2]) : 0;
    }
    const Vertices& from = control_ && (evaluating_ || address & of_output) ? *control_points_ : inputs_;
    return vertex < from.size() ? from.get(vertex, place) : 0;
}

void TessellationStage::store(unsigned lane, uint32_t address, uint32_t value, bool defined) {
    if (!defined) value = 0;
    if (evaluating_) return outputs_.set(first_ + lane, address, value);
    if (address & per_patch)
        patch_word(address) = value;
    else
        control_points_->set(lane, address, value);
}

}  // namespace tepui::sim::nvidia
