// Writes changed records of four texels to their places. One dispatch is faster than thousands of copy regions.
layout(local_size_x = 64) in;

layout(binding = auto, rgba32ui) uniform writeonly uimageBuffer scatter_target;
layout(binding = auto, std430) readonly buffer ScatterIndices { uint indices[]; };
layout(binding = auto, std430) readonly buffer ScatterTexels { uvec4 texels[]; };
layout(push_constant) uniform Push { uint texel_count; uint first_texel; };

void main() {
    uint texel = gl_GlobalInvocationID.x;
    if (texel < texel_count) {
        imageStore(scatter_target, int(first_texel + 4u * indices[texel / 4u] + texel % 4u), texels[texel]);
    }
}
