// Where a cell's paths start, and along which lobe. It takes two texels, side by side.
#include "scene/octahedron.glsl"

struct PathOrigin {
    vec3 start;
    uint own_slot;
    float own_depth;
    vec3 geometric_normal;
    vec3 normal;
    vec3 to_eye;
    float roughness; // 0 for the diffuse lobe
    float gain;      // what the probes around it multiply its light by
};

ivec3 origin_texel(ivec3 cell, int which) {
    return ivec3(2 * cell.x + which, cell.yz);
}

void pack_origin(PathOrigin origin, out uvec4 first, out uvec4 second) {
    first = uvec4(floatBitsToUint(origin.start), origin.own_slot | uint(origin.roughness * 255.0 + 0.5) << 24);
    second = uvec4(packSnorm2x16(to_octahedron(origin.geometric_normal)), packSnorm2x16(to_octahedron(origin.normal)),
                   packSnorm2x16(to_octahedron(origin.to_eye)),
                   packHalf2x16(min(vec2(origin.own_depth, origin.gain), 65000.0)));
}

float origin_roughness(uvec4 first) {
    return float(first.w >> 24) / 255.0;
}

PathOrigin unpack_origin(uvec4 first, uvec4 second) {
    vec2 numbers = unpackHalf2x16(second.w);
    return PathOrigin(uintBitsToFloat(first.xyz), first.w & 0xffffffu, numbers.x, unpack_normal(second.x),
                      unpack_normal(second.y), unpack_normal(second.z), origin_roughness(first), numbers.y);
}
