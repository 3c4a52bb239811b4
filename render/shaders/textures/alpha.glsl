// The alpha test of masked materials.
#include "scene/octahedron.glsl"
#include "textures/chart.glsl"
#include "textures/maps.glsl"

// A smaller mip has too few texels to hold how much a cutout covers.
const float FEWEST_CUTOUT_TEXELS = 16.0;

// Filtering would thin a cutout out, so one texel is read, of a mip whose texels are about half a pixel wide. The mips
// of a blended image hold the mean of its alpha, so for that only the first will do.
float tested_alpha(Map map, vec2 uv, vec2 uv_dx, vec2 uv_dy) {
    MapFootprint pixel = footprint_on_map(map, uv_dx, uv_dy);
    float texels = min(0.7 * max(pixel.short_texels, 0.25 * pixel.long_texels), map.side / FEWEST_CUTOUT_TEXELS);
    bool reads_mip = map.is_cutout && !pixel.is_magnified && texels >= 2.0 * pixel.block;
    float level = reads_mip ? floor(log2(texels) + 0.01) : 0.0;
    float side = map.side * exp2(-level);
    vec2 at = map.transform * uv + map.offset;
    at = reads_mip ? (floor(wrapped(map, at, vec2(0.5 / side)) * side) + 0.5) / side : exact_place(map, at);
    return pool_texel(COLOR_POOLS, map.pool, vec3(at, map.layer), level).a;
}

// The texture coordinates of an instance that is cut by the metre, at a point of a triangle in the mesh's own space.
vec2 cutout_uv(Instance instance, uint triangle, vec3 point, out mat2x3 gradients) {
    uvec3 corners = geometry_words(triangle).xyz;
    uvec4 a = geometry_words(corners.x), b = geometry_words(corners.y), c = geometry_words(corners.z);
    vec3 to_a = uintBitsToFloat(a.xyz) - point;
    vec3 to_b = uintBitsToFloat(b.xyz) - point;
    vec3 to_c = uintBitsToFloat(c.xyz) - point;
    vec3 edge_b = uintBitsToFloat(b.xyz) - uintBitsToFloat(a.xyz);
    vec3 edge_c = uintBitsToFloat(c.xyz) - uintBitsToFloat(a.xyz);
    vec3 area = cross(edge_b, edge_c);
    vec3 weights = area * mat3(cross(to_b, to_c), cross(to_c, to_a), cross(to_a, to_b)) / max(dot(area, area), 1e-30);
    mat3 normals = mat3(unpack_normal(a.w), unpack_normal(b.w), unpack_normal(c.w));

    // As in `surface_on`.
    vec3 cofactors = instance.scale.yzx * instance.scale.zxy * mirror_sign(instance);
    ChartPoint p;
    p.offset = scale_and_rotate(instance, point);
    p.geometric_normal = unit_or(rotated(instance.rotation, area * cofactors), vec3(0.0, 1.0, 0.0));
    p.normal = unit_or(rotated(instance.rotation, normals * weights * cofactors), p.geometric_normal);
    p.is_curved = distance(normals[0], normals[1]) + distance(normals[0], normals[2]) > 1e-3;
    uint flags = uint(material_row(instance.material, ROW_EMISSIVE).w);
    return uv_by_the_metre(instance, p, flags, int(material_row(instance.material, ROW_FACTORS).w), gradients);
}

bool material_covers(uint material, vec2 uv, vec2 uv_dx, vec2 uv_dy, float vertex_alpha) {
    vec4 factors = material_row(material, ROW_FACTORS);
    uint flags = uint(material_row(material, ROW_EMISSIVE).w);
    float alpha = material_row(material, ROW_BASE_COLOR).a * vertex_alpha;
    if ((flags & FLAG_COLOR_MAPS) != 0u) {
        // Base colour always comes first.
        Map map = map_at(int(factors.w));
        if (map.roles == ROLE_COLOR) alpha *= tested_alpha(map, uv, uv_dx, uv_dy);
    }
    return alpha >= factors.z;
}
