// The alpha test of masked materials.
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
