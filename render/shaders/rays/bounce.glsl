// The surface at a hit, in as little detail as bounced light needs: flat, and with blurred textures.
#include "rays/trace.glsl"
#include "lighting/features.glsl"
#include "textures/layer_weights.glsl"
#include "textures/second_uvs.glsl"

// Textures are read at the mip that has this many texels across.
const float BOUNCE_TEXELS = 32.0;

struct Bounce {
    vec3 position; // clear of the surface
    vec3 normal;   // on the side that the ray came from
    vec3 base_color;
    vec3 emissive;
    float metallic;
    float roughness;
    uint slot;
    bool receives_shadows;
};

// How far a triangle reaches in U and in V, in its first set of UVs or its second.
vec2 uv_span_of(uint triangle, bool is_second) {
    uvec3 corners = geometry_words(triangle).xyz + (is_second ? 2u : 1u);
    vec2 a = geometry_floats(corners.x).xy, b = geometry_floats(corners.y).xy, c = geometry_floats(corners.z).xy;
    return max(a, max(b, c)) - min(a, min(b, c));
}

// Without UVs, each map gives its mean. With them it is blurred no wider than the triangle, or a model that takes its
// colours from a palette would bounce all of that palette's.
void apply_maps(inout Bounce bounce, uint flags, int row, bool has_uv, vec2 first_uv, uint triangle, vec2 weights) {
    vec2 first_span = has_uv ? uv_span_of(triangle, false) : vec2(0.0);
    int end = row + 3 * int((flags & FLAG_COLOR_MAPS) + ((flags & FLAG_DATA_MAPS) >> 2));
    if (row >= end) return;
    do {
        Map map = map_at(row);
        vec2 uv = first_uv;
        vec2 uv_span = first_span;
        if (SECOND_UVS && has_uv && map.second_uvs) {
            uv = second_uvs_of(triangle) * vec3(1.0 - weights.x - weights.y, weights);
            uv_span = uv_span_of(triangle, true);
        }
        float texels = min(map.side / BOUNCE_TEXELS, length(map.transform * uv_span) * map.side);
        bool is_exact = has_uv && texels * max(map.size.x, map.size.y) < map.side;
        float lod = is_exact ? 0.0 : log2(has_uv ? texels : map.side);
        vec2 at = map.transform * uv + map.offset;
        vec4 texel = pool_texel(POOLS, map.pool, vec3(is_exact ? exact_place(map, at) : at, map.layer), lod);
        if (map.roles == ROLE_COLOR) bounce.base_color *= texel.rgb;
        if (map.roles == ROLE_EMISSIVE) bounce.emissive *= texel.rgb;
        if ((map.roles & ROLE_ROUGH_METAL) != 0u) {
            bounce.metallic *= texel.b;
            bounce.roughness *= texel.g;
        }
    } while ((row += 3) < end);
}

Bounce bounce_at(vec3 start, vec3 direction, Hit hit) {
    Instance instance = load_instance(hit.instance);
    vec3 origin = origin_of(instance);
    vec3 per_scale = reciprocal(instance.scale);
    vec3 position = start + direction * hit.distance;
    vec3 local = unrotated(instance.rotation, position - origin) * per_scale;

    vec3 normal;
    vec2 uv = vec2(0.0);
    vec2 weights = vec2(0.0);
    vec4 vertex_color = vec4(1.0);
    bool has_triangle = hit.triangle < ON_PROXY;
    if (has_triangle) {
        vec3 met = meet_plane(hit.triangle, local, unrotated(instance.rotation, direction) * per_scale, normal);
        weights = clamp(met.yz, 0.0, 1.0);
        if (POOLS != 0u || VERTEX_COLORS) attributes_at(hit.triangle, weights, uv, vertex_color);
        normal /= max(max(abs(normal.x), abs(normal.y)), abs(normal.z));
    } else if (hit.triangle == (ON_PROXY | ROUND_SIDE)) {
        vec3 half_size = geometry_floats(instance.mesh + 1u).xyz;
        normal = (local - geometry_floats(instance.mesh).xyz) / (half_size * half_size);
    } else {
        normal = vec3(equal(uvec3(hit.triangle & 3u), uvec3(0, 1, 2)));
    }
    normal = rotated(instance.rotation, normalize(normal * per_scale));
    normal = dot(normal, direction) > 0.0 ? -normal : normal;
    // Stepping back along the ray keeps the point out of the other wall of a corner.
    float clear = clearance(position, origin);
    position += normal * clear - direction * min(clear, 0.5 * hit.distance);

    if (is_layered(instance.material)) instance.material = random_layer_material(instance.material, local);
    vec4 emissive = material_row(instance.material, ROW_EMISSIVE);
    vec4 factors = material_row(instance.material, ROW_FACTORS);
    uint flags = uint(emissive.w);
    Bounce bounce = Bounce(position, normal, material_row(instance.material, ROW_BASE_COLOR).rgb, emissive.rgb,
                           factors.x, factors.y, instance.entity_slot, has_flag(instance, RECEIVES_SHADOWS));
    if (VERTEX_COLORS && (flags & FLAG_VERTEX_COLORS) != 0u) bounce.base_color *= vertex_color.rgb;
    if (POOLS != 0u) {
        bool has_uv = has_triangle && (flags & (FLAG_IN_WORLD | FLAG_IN_OBJECT | FLAG_LAYER)) == 0u;
        apply_maps(bounce, flags, int(factors.w), has_uv, uv, hit.triangle, weights);
    }
    if ((flags & FLAG_UNLIT) != 0u) {
        bounce.emissive = bounce.base_color;
        bounce.base_color = vec3(0.0);
    }
    bounce.base_color = clamp(bounce.base_color, 0.0, 1.0);
    bounce.emissive = clamp(bounce.emissive, 0.0, FARTHEST);
    bounce.roughness = clamp(bounce.roughness, 0.045, 1.0);
    return bounce;
}
