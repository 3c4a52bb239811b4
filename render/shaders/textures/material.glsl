// A material's values at one point of a surface.
#include "scene/loops.glsl"
#include "scene/surface.glsl"
#include "textures/layers.glsl"
#include "textures/maps.glsl"
#include "textures/projection.glsl"
#include "textures/second_uvs.glsl"

struct MaterialPoint {
    vec3 base_color;
    float alpha;
    vec3 emissive;
    vec3 normal;
    float metallic;
    float roughness;
    float occlusion;
    bool unlit;
    bool glass;
};

vec4 sample_map_at(SurfacePoint p, uint pools, Map map, float max_taps) {
    mat3x2 uv = mat3x2(p.uv, p.uv_dx, p.uv_dy);
    if (SECOND_UVS && map.second_uvs) {
        uv = second_uvs_of(p.triangle) * mat3(p.weights, p.weight_steps[0], p.weight_steps[1]);
    }
    return sample_map(pools, map, uv[0], uv[1], uv[2], max_taps);
}

// The tangent frame follows the mesh's UVs, so a map that is turned or mirrored has its normals turned back.
vec3 mapped_normal(SurfacePoint p, Map map, vec3 texel) {
    vec3 bump = texel * (255.0 / 127.0) - 128.0 / 127.0;
    vec2 lean = bump.xy * map.strength * vec2(1.0, -1.0);
    vec2 turned = lean * map.transform;
    lean = turned * (length(lean) / max(length(turned), 1e-20)) * vec2(1.0, -1.0);
    vec3 up_the_image = cross(p.normal, p.tangent.xyz) * p.tangent.w;
    return normalize(p.tangent.xyz * lean.x + up_the_image * lean.y + p.normal * max(bump.z, 0.01));
}

MaterialPoint single_material_at(SurfacePoint p, uint pools, bool vertex_colors, bool by_the_metre) {
    vec4 color = material_row(p.material, ROW_BASE_COLOR);
    vec4 emissive = material_row(p.material, ROW_EMISSIVE);
    vec4 factors = material_row(p.material, ROW_FACTORS);
    uint flags = uint(emissive.w);
    if (vertex_colors && (flags & FLAG_VERTEX_COLORS) != 0u) color *= p.color;
    if (by_the_metre && (flags & (FLAG_IN_WORLD | FLAG_IN_OBJECT)) != 0u) {
        project_by_the_metre(p, flags, int(factors.w));
    }

    vec3 normal = p.normal;
    float occlusion = 1.0;
    // Two loops, so that each samples only its own half of the pools.
    int row = int(factors.w);
    int end = row + 3 * int(flags & FLAG_COLOR_MAPS);
    if ((pools & COLOR_POOLS) != 0u && row < end) {
        do {
            Map map = map_at(row);
            vec4 texel = sample_map_at(p, pools & COLOR_POOLS, map, 8.0);
            if (map.roles == ROLE_COLOR) color *= texel; else emissive.rgb *= texel.rgb;
        } while ((row += 3) < end);
    }
    end += 3 * int((flags & FLAG_DATA_MAPS) >> 2);
    if ((pools & DATA_POOLS) != 0u && row < end) {
        do {
            Map map = map_at(row);
            vec4 texel = sample_map_at(p, pools & DATA_POOLS, map, 4.0);
            if ((map.roles & ROLE_ROUGH_METAL) != 0u) factors.xy *= texel.bg;
            if ((map.roles & ROLE_OCCLUSION) != 0u) occlusion = mix(1.0, texel.r, map.strength.x);
            if ((map.roles & ROLE_NORMAL) != 0u) normal = mapped_normal(p, map, texel.xyz);
        } while ((row += 3) < end);
    }
    return MaterialPoint(max(color.rgb, 0.0), clamp(color.a, 0.0, 1.0), emissive.rgb, normal,
                         clamp(factors.x, 0.0, 1.0), clamp(factors.y, 0.045, 1.0), occlusion,
                         (flags & FLAG_UNLIT) != 0u, (flags & FLAG_GLASS) != 0u);
}

// On a terrain with layers this blends their coats. Any other surface takes one turn of the same loop, so that a
// software device, which skips no branch, does not sample twice.
MaterialPoint material_at(SurfacePoint p, uint pools, bool vertex_colors, bool by_the_metre) {
    if (!TERRAIN_LAYERS) return single_material_at(p, pools, vertex_colors, by_the_metre);
    bool has_layers = is_layered(p.material);
    Coats coats;
    coats.left = 0u;
    if (has_layers) coats = coats_at(p);
    MaterialPoint sum = MaterialPoint(vec3(0.0), 0.0, vec3(0.0), vec3(0.0), 0.0, 0.0, 0.0, false, false);
    float total = 0.0;
    divergent_do {
        SurfacePoint coated = p;
        Coat coat = Coat(1.0, 1.0);
        if (has_layers) coat = next_coat(coats, coated);
        MaterialPoint one = single_material_at(coated, pools, vertex_colors, by_the_metre);
        float weight = has_layers ? coat.weight * relief_gain(coated.material, one.base_color, pools) : 1.0;
        sum.base_color += one.base_color * coat.tone * weight;
        sum.emissive += one.emissive * weight;
        sum.normal += one.normal * weight;
        sum.metallic += one.metallic * weight;
        sum.roughness += one.roughness * weight;
        sum.occlusion += one.occlusion * weight;
        sum.alpha = one.alpha;
        sum.unlit = one.unlit;
        sum.glass = one.glass && !has_layers;
        total += weight;
    } while (coats.left != 0u);
    float scale = 1.0 / max(total, 1e-20);
    // A terrain's vertex colours darken the hollows of its relief.
    vec3 color = has_layers ? min(sum.base_color * scale, 1.0) * p.color.rgb : sum.base_color;
    return MaterialPoint(color, sum.alpha, sum.emissive * scale, unit_or(sum.normal, p.normal), sum.metallic * scale,
                         sum.roughness * scale, sum.occlusion * scale, sum.unlit, sum.glass);
}
