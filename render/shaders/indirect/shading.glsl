// Shades one point of a surface with traced light.
#include "textures/material.glsl"
#include "lighting/direct.glsl"
#include "lighting/specular_table.glsl"
#include "sky/fog.glsl"
#include "indirect/lookup.glsl"
#include "indirect/mirror_blur.glsl"

// Fog is lit by the sky, so indoors it is dimmed as the surface behind it is. Out in the open, the ground and walls
// hide much of the sky without darkening the air.
float openness(Estimate estimate) {
    return min(4.0 * dot(estimate.radiance, vec3(1.0)) / max(dot(sky.mean, vec3(1.0)), 1e-12), 1.0);
}

// The radiance, times the exposure and before fog. `depth` counts the blended surfaces in front, and is -1 for the
// opaque one.
vec3 traced_radiance(SurfacePoint p, MaterialPoint material, ivec2 pixel, int depth, out float open) {
    Brdf brdf = make_brdf(material.normal, p.to_eye, material.base_color, material.metallic, material.roughness);
    vec4 table = specular_row(brdf.n_dot_v, material.roughness);
    vec3 lobe = specular_lobe(brdf, table);

    float doubt;
    Estimate around = estimate_at(depth < 0 ? DIFFUSE : BLENDED_DIFFUSE, pixel, p.position, p.normal, doubt);
    // With only sky in the cells around it, this is a thin thing in the open.
    if (around.trust == 0.0) around.radiance = sky_diffuse(p.normal);
    open = openness(around);
    vec3 diffuse = leaned(around, p.normal, material.normal * (2.0 / 3.0));
    vec3 specular = leaned(around, p.normal, lobe);

    float glossy = depth < 0 ? glossy_share(material.roughness, material.metallic) : 0.0;
    float mirror = depth <= 0 ? mirror_share(material.roughness) : 0.0;
    if (glossy > 0.0 && mirror < 1.0) {
        vec3 along_lobe = estimate_at(GLOSSY, pixel, p.position, p.normal, doubt).radiance;
        // The glossy layer knows nothing of normal maps.
        along_lobe *= (diffuse + 1e-12) / (around.radiance + 1e-12);
        specular = mix(specular, along_lobe, glossy * (1.0 - doubt));
    }
    specular *= frame.exposure;
    if (MIRRORS && mirror > 0.0) {
        specular = mix(specular, blurred_mirror(pixel, depth + 1, p, material.normal, material.roughness), mirror);
    }
    vec3 radiance = direct_light(brdf, make_receiver(p)) + material.emissive + brdf.diffuse * material.occlusion * diffuse;
    radiance = radiance * frame.exposure + (brdf.f0 * table.x + table.y) * specular;
    return material.unlit ? material.base_color * frame.exposure : radiance;
}

// What is stored for a pixel.
vec3 through_fog(vec3 exposed, Fog fog) {
    return clamp(exposed * fog.transmission + fog.light * frame.exposure, 0.0, 65000.0);
}

vec3 opaque_radiance(SurfacePoint p, ivec2 pixel) {
    float open;
    vec3 exposed = traced_radiance(p, material_at(p, POOLS, VERTEX_COLORS, BY_THE_METRE), pixel, -1, open);
    return through_fog(exposed, fog_before(p.position, open));
}
