#pragma once

namespace tepui::jit {

// Whether this CPU's gather instructions beat scalar loads. No feature bit tells: they are slow on most of AMD's, and
// on those of Intel's whose microcode guards against Gather Data Sampling. So the first call measures it.
bool gathers_are_fast();

}  // namespace tepui::jit
