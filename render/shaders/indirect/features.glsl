// The specialisation constants that follow those of the shading and the sky; `TracedFeatures` in
// lighting/indirect/uniforms.rs.

layout(constant_id = 12) const bool MIRRORS = false;
layout(constant_id = 13) const bool EMITTERS = false;
layout(constant_id = 14) const uint ALPHA_TESTS = 0u; // 1 for any, and 2 if some are by the metre
layout(constant_id = 15) const bool PAINTED_FACES = false;
layout(constant_id = 16) const bool PROBE_GAINS = false;
const bool ALPHA_TESTED = ALPHA_TESTS > 0u;
