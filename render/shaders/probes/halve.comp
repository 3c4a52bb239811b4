// Makes the next mip of the relit cube map, for the filter to sample.

layout(local_size_x = 8, local_size_y = 8) in;

layout(binding = auto, rgba16f) uniform readonly image2DArray faces;
layout(binding = auto, rgba16f) uniform writeonly image2DArray faces_out;

void main() {
    ivec3 texel = ivec3(gl_GlobalInvocationID);
    if (any(greaterThanEqual(texel, imageSize(faces_out)))) return;
    ivec3 first = texel * ivec3(2, 2, 1);
    vec4 sum = imageLoad(faces, first) + imageLoad(faces, first + ivec3(1, 0, 0))
             + imageLoad(faces, first + ivec3(0, 1, 0)) + imageLoad(faces, first + ivec3(1, 1, 0));
    imageStore(faces_out, texel, sum / 4.0);
}
