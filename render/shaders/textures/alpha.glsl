// The alpha test of masked materials.
#include "textures/maps.glsl"

bool material_covers(uint material, vec2 uv, vec2 uv_dx, vec2 uv_dy, float vertex_alpha) {
    vec4 factors = material_row(material, ROW_FACTORS);
    uint flags = uint(material_row(material, ROW_EMISSIVE).w);
    float alpha = material_row(material, ROW_BASE_COLOR).a * vertex_alpha;
    if ((flags & FLAG_COLOR_MAPS) != 0u) {
        // Base colour always comes first. It is read a mip finer than usual, or thin shapes would vanish with distance.
        Map map = map_at(int(factors.w));
        if (map.roles == ROLE_COLOR) alpha *= sample_map(COLOR_POOLS, map, uv, uv_dx * 0.5, uv_dy * 0.5, 1.0).a;
    }
    return alpha >= factors.z;
}
