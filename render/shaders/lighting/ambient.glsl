// The light of the sky and of reflection probes.
#include "lighting/features.glsl"
#include "lighting/frame.glsl"
#include "lighting/specular_table.glsl"
#include "probes/lookup.glsl"
#include "sky/sky.glsl"

layout(binding = auto) uniform samplerCubeArray probe_radiance;

struct Ambient {
    vec3 diffuse;         // mean radiance over the diffuse lobe
    vec3 specular;        // and over the specular one
    vec3 specular_albedo;
    float sky_share;      // the weight that no probe has
};

vec3 probe_specular(Probe probe, vec3 offset, vec3 direction, float roughness) {
    Box box = probe_box(probe.cube, BOX_REFLECTION);
    vec3 inside = clamp(offset, box.low, box.high);
    vec3 hit = inside + direction * leaves_box(box, inside, direction);
    // Box projection is faded out for points outside the box, and for rough lobes that cover most of it.
    float trust = max(1.0 - 2.0 * distance(inside, offset), 0.0) * (1.0 - roughness * roughness);
    direction = mix(direction, normalize(hit), trust);

    float first_blurred = level_roughness(probe.first_level + 1.0, probe.last_level);
    float level = roughness < first_blurred
        ? probe.first_level + (roughness - MIRROR_ROUGHNESS) / (first_blurred - MIRROR_ROUGHNESS)
        : probe.last_level + LEVELS_PER_HALVING * log2(roughness);
    return textureLod(probe_radiance, vec4(direction, float(probe.cube)), level).rgb;
}

// Probes come highest priority first. Those of one priority share what the higher ones left, and the sky gets the rest.
void add_probes(inout Ambient ambient, vec3 position, vec3 normal, vec3 lobe, float roughness) {
    uint near = 0u;
    uint index = 0u;
    do {
        if (probe_weight(index, position) > 0.0) near |= 1u << index;
    } while (++index < non_uniform(frame.probe_count));
    if (near == 0u) return;

    vec3 diffuse = vec3(0.0), specular = vec3(0.0), rank_diffuse = vec3(0.0), rank_specular = vec3(0.0);
    float remaining = 1.0, rank_weight = 0.0, rank_leaves = 1.0;
    do {
        index = uint(findLSB(near));
        near &= near - 1u;
        Probe probe = frame.probes[index];
        float weight = probe_weight(index, position);
        vec3 offset = position - probe.captured_at;
        rank_diffuse += weight * probe.intensity * probe_diffuse(probe.cube, offset, normal);
        rank_specular += weight * probe.intensity * probe_specular(probe, offset, lobe, roughness);
        rank_weight += weight;
        rank_leaves *= 1.0 - weight;
        if (near == 0u || frame.probes[max(findLSB(near), 0)].rank != probe.rank) {
            float scale = remaining * (1.0 - rank_leaves) / max(rank_weight, 1e-20);
            diffuse += rank_diffuse * scale;
            specular += rank_specular * scale;
            remaining *= rank_leaves;
            rank_diffuse = rank_specular = vec3(0.0);
            rank_weight = 0.0;
            rank_leaves = 1.0;
        }
    } while (near != 0u);
    ambient.diffuse = ambient.diffuse * remaining + diffuse;
    ambient.specular = ambient.specular * remaining + specular;
    ambient.sky_share = remaining;
}

Ambient ambient_light(Brdf brdf, vec3 position, float roughness) {
    vec4 table = specular_row(brdf.n_dot_v, roughness);
    vec3 lobe = specular_lobe(brdf, table);
    vec3 albedo = brdf.f0 * table.x + table.y;
    Ambient ambient = Ambient(sky_diffuse(brdf.normal), sky_specular(lobe, roughness), albedo, 1.0);
    if (PROBES && non_uniform(frame.probe_count) != 0u) {
        add_probes(ambient, position, brdf.normal, normalize(lobe), roughness);
    }
    return ambient;
}
