// The GGX lobe, integrated over the hemisphere; see lighting/specular_table.rs.
#include "lighting/brdf.glsl"

layout(binding = auto) uniform sampler2D specular_table;

// The lobe reflects `f0 * x + y` of uniform light.
vec4 specular_row(float n_dot_v, float roughness) {
    const float SIDE = 32.0;
    return textureLod(specular_table, (vec2(sqrt(max(n_dot_v, 0.0)), roughness) * (SIDE - 1.0) + 0.5) / SIDE, 0.0);
}

// The mean of the lobe's directions.
vec3 specular_lobe(Brdf brdf, vec4 row) {
    return brdf.normal * row.z + (brdf.normal * brdf.n_dot_v - brdf.to_eye) * row.w;
}
