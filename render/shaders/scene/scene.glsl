// The GPU scene. src/scene/ writes these layouts.

// Every mesh of the world, addressed in texels of 16 bytes.
layout(binding = auto) uniform usamplerBuffer scene_geometry;
// Four texels to an instance.
layout(binding = auto) uniform usamplerBuffer scene_instances;

const uint CASTS_SHADOWS = 1u;
const uint RECEIVES_SHADOWS = 2u;
const uint TWO_SIDED = 4u;
const uint MASKED = 8u;
const uint BLENDED = 16u;
const uint TERRAIN = 32u;
// It is masked, by a texture that is laid by the metre.
const uint CUT_BY_THE_METRE = 64u;
// Shadow maps draw it apart from what stands still.
const uint MOVING = 128u;

// The top two bits of `faces`; `FaceMask` in scene/instance.rs.
const uint FACES_HAS_INSETS = 1u;
const uint FACES_DRAWS_REVEALS = 2u;
const uint FACES_LEAVES_OUT_REVEALS = 3u;

// The last word of a triangle that belongs to no meshlet. Otherwise it is the meshlet's number above 5 bits of level.
const uint NO_MESHLET = ~0u;

struct Instance {
    // The position is the sum of these two, which holds about 48 bits.
    vec3 position_high;
    vec3 position_low;
    vec4 rotation;
    vec3 scale;
    uint entity_slot;
    // 0 if the instance is free.
    uint mesh;
    uint material;
    uint flags;
    // A bit for each face of a block that this instance leaves out.
    uint faces;
};

uvec4 geometry_words(uint address) {
    return texelFetch(scene_geometry, int(address));
}

vec4 geometry_floats(uint address) {
    return uintBitsToFloat(geometry_words(address));
}

Instance load_instance(uint index) {
    uvec4 high = texelFetch(scene_instances, int(4u * index));
    uvec4 low = texelFetch(scene_instances, int(4u * index + 1u));
    uvec4 rotation = texelFetch(scene_instances, int(4u * index + 2u));
    uvec4 scale = texelFetch(scene_instances, int(4u * index + 3u));
    return Instance(uintBitsToFloat(high.xyz), uintBitsToFloat(low.xyz), uintBitsToFloat(rotation),
                    uintBitsToFloat(scale.xyz), high.w & 0xffffffu, low.w, scale.w >> 8, scale.w & 255u, high.w >> 24);
}

bool has_flag(Instance instance, uint flag) {
    return (instance.flags & flag) != 0u;
}

// -1 if the scale turns the mesh inside out.
float mirror_sign(Instance instance) {
    bvec3 negative = lessThan(instance.scale, vec3(0.0));
    return (negative.x != negative.y) != negative.z ? -1.0 : 1.0;
}

vec3 unit_or(vec3 v, vec3 fallback) {
    float square = dot(v, v);
    return square > 1e-36 ? v * inversesqrt(square) : fallback;
}

// The functions below are `precise` and written out, so that every shader computes exactly the same vertex position.

vec3 exact_cross(vec3 a, vec3 b) {
    precise vec3 product = a.yzx * b.zxy - a.zxy * b.yzx;
    return product;
}

vec3 rotated(vec4 rotation, vec3 v) {
    precise vec3 twice = 2.0 * exact_cross(rotation.xyz, v);
    precise vec3 turned = v + rotation.w * twice + exact_cross(rotation.xyz, twice);
    return turned;
}

vec3 unrotated(vec4 rotation, vec3 v) {
    return rotated(vec4(-rotation.xyz, rotation.w), v);
}

// A vector of the mesh, in world axes.
vec3 scale_and_rotate(Instance instance, vec3 v) {
    precise vec3 scaled = v * instance.scale;
    return rotated(instance.rotation, scaled);
}
