// Shades one point of a surface, for any view mode.
#include "textures/material.glsl"
#include "lighting/mapped_shadows.glsl"
#include "lighting/ambient.glsl"
#include "lighting/rows.glsl"
#include "lighting/shaded.glsl"
#include "post/color.glsl"
#include "sky/fog.glsl"

vec3 cascade_color(SurfacePoint p) {
    if (SUNS == 0u) return vec3(0.5);
    uint cascade = first_cascade(0u, p.position);
    if (cascade == frame.suns[0].cascade_count) return vec3(0.5);
    return cascade_tint(cascade) * (0.3 + 0.7 * sun_shadow(0u, p.position + make_receiver(p).lift, p.geometric_normal));
}

// Grey for no lamp, then from blue for one through green and yellow to red for 64.
vec3 light_count_color(SurfacePoint p) {
    int count = 0;
    for (uint grid = 0u; grid < non_uniform(frame.grid_count); grid++) {
        ivec2 run = cluster_at(grid, p.position + frame.from_anchor);
        count += run.y - run.x;
    }
    float heat = min(log2(float(max(count, 1))) / 6.0, 1.0);
    return count == 0 ? vec3(0.05) : clamp(1.6 - abs(3.6 * heat - vec3(3.0, 1.8, 0.5)) * 1.3, 0.02, 1.0);
}

vec3 debug_color(SurfacePoint p, MaterialPoint material) {
    float relief = 0.45 + 0.55 * max(dot(p.normal, p.to_eye), 0.0);
    if (MODE == MODE_NORMAL) return srgb_to_linear(material.normal * 0.5 + 0.5);
    if (MODE == MODE_ROUGHNESS) return srgb_to_linear(vec3(material.roughness));
    if (MODE == MODE_METALLIC) return srgb_to_linear(vec3(material.metallic));
    if (MODE == MODE_CASCADES) return cascade_color(p) * relief;
    if (MODE == MODE_LIGHT_COUNT) return light_count_color(p) * relief;
    return material.base_color;
}

// The caller fills in the depth.
Shaded shade(SurfacePoint p, MaterialPoint material) {
    Shaded shaded = Shaded(0.0, p.normal, vec3(0.0), vec3(0.0), vec3(0.0));
    if (MODE == MODE_OCCLUSION) {
        shaded.indirect = vec3(material.occlusion);
    } else if (MODE != MODE_LIT && MODE != MODE_DIRECT) {
        shaded.direct = debug_color(p, material);
    } else if (material.unlit) {
        if (MODE == MODE_LIT) shaded.direct = material.base_color * frame.exposure;
    } else {
        Brdf brdf = make_brdf(material.normal, p.to_eye, material.base_color, material.metallic, material.roughness);
        shaded.direct = direct_light(brdf, make_receiver(p));
        if (MODE == MODE_LIT) {
            Ambient ambient = ambient_light(brdf, p.position, material.roughness);
            // Only a wide specular lobe gets occlusion and screen-space indirect light, as the diffuse lobe does. But
            // where there is no probe, even a glossy surface looks better with that blurred light than with the bare
            // sky.
            float wide = smoothstep(0.1, mix(0.6, 0.25, ambient.sky_share), material.roughness);
            wide = max(wide, float(frame.capturing));
            vec3 diffuse = brdf.diffuse * material.occlusion;
            vec3 specular = ambient.specular_albedo * ambient.specular;
            shaded.direct += material.emissive + specular * (1.0 - wide);
            shaded.indirect = (diffuse * ambient.diffuse + specular * wide) * frame.exposure;
            shaded.albedo = diffuse + ambient.specular_albedo * wide;
        }
        shaded.direct *= frame.exposure;
    }
    return shaded;
}
