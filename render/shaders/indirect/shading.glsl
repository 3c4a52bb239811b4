// Shades one point of a surface with traced light.
#include "textures/material.glsl"
#include "lighting/direct.glsl"
#include "lighting/specular_table.glsl"
#include "sky/fog.glsl"
#include "indirect/lookup.glsl"
#include "indirect/mirror_blur.glsl"

// Fog is lit by the sky, so it is dimmed in front of a surface that sees little of it.
float openness(Estimate estimate) {
    return smoothstep(0.0, 0.15, estimate.open);
}

// A crevice sees no sky, but the air in front of it is the air in front of its neighbours, if they are as far away.
float openness_of_air(ivec2 pixel, vec3 position, float open) {
    if (!FOG) return open;
    ivec2 own = pixel / GRID.stride;
    for (int tap = 0; tap < 9; tap++) {
        ivec3 cell = ivec3(clamp(own + ivec2(tap % 3, tap / 3) - 1, ivec2(0), GRID.cells - 1), DIFFUSE);
        Guide guide = unpack_guide(texelFetch(cell_guides, cell, 0));
        float apart = distance(guide.position, position) / max(length(position), 1e-6);
        float shared_air = guide.exists ? 1.0 - smoothstep(0.05, 0.1, apart) : 0.0;
        open = max(open, shared_air * openness(unpack_estimate(texelFetch(cell_estimates, cell, 0))));
    }
    return open;
}

// A surface that sees so much sky is outdoors, where no wall is trusted to keep the sun out.
bool is_outdoors(float open) {
    return open >= 1.0;
}

// The radiance, times the exposure and before fog. `depth` counts the blended surfaces in front, and is -1 for the
// opaque one.
vec3 traced_radiance(SurfacePoint p, MaterialPoint material, ivec2 pixel, int depth, out float open) {
    Brdf brdf = make_brdf(material.normal, p.to_eye, material.base_color, material.metallic, material.roughness);
    vec4 table = specular_row(brdf.n_dot_v, material.roughness);
    vec3 lobe = specular_lobe(brdf, table);

    ivec2 layers = ivec2(depth < 0 ? DIFFUSE : BLENDED_DIFFUSE, DIFFUSE);
    Estimate around = estimate_or_other(layers, pixel, p.position, p.normal, p.position, p.normal);
    open = openness(around);
    vec3 diffuse = leaned(around, p.normal, material.normal * (2.0 / 3.0));
    vec3 specular = leaned(around, p.normal, lobe);

    float glossy = depth < 0 ? glossy_share(material.roughness, material.metallic) : 0.0;
    float mirror = depth <= 0 ? mirror_share(material.roughness) : 0.0;
    if (glossy > 0.0 && mirror < 1.0) {
        float doubt;
        vec3 along_lobe = estimate_at(GLOSSY, pixel, p.position, p.normal, doubt).radiance;
        // The glossy layer knows nothing of normal maps.
        along_lobe *= (diffuse + 1e-12) / (around.radiance + 1e-12);
        specular = mix(specular, along_lobe, glossy * (1.0 - doubt));
    }
    specular *= frame.exposure;
    if (MIRRORS && mirror > 0.0) {
        specular = mix(specular, blurred_mirror(pixel, depth + 1, p, material.normal, material.roughness), mirror);
    }
    vec3 radiance = direct_light(brdf, make_receiver(p)) + material.emissive;
    radiance += brdf.diffuse * material.occlusion * diffuse;
    radiance = radiance * frame.exposure + (brdf.f0 * table.x + table.y) * specular;
    return material.unlit ? material.base_color * frame.exposure : radiance;
}

// What is stored for a pixel.
vec3 through_fog(vec3 exposed, Fog fog) {
    return clamp(exposed * fog.transmission + fog.light * frame.exposure, 0.0, 65000.0);
}

vec3 opaque_radiance(SurfacePoint p, ivec2 pixel, out float open) {
    vec3 exposed = traced_radiance(p, material_at(p, POOLS, VERTEX_COLORS, BY_THE_METRE), pixel, -1, open);
    return through_fog(exposed, fog_before(p.position, openness_of_air(pixel, p.position, open)));
}
