// One thread for each sample that lost its pixel by a hair. It takes the pixel if it truly hides what is there. The
// pixel keeps its depth.
#include "scene/pixels.glsl"
#include "visibility/coplanar.glsl"
layout(local_size_x = 64) in;

// Two words to a pixel, the triangle first.
layout(binding = auto, std430) buffer VisibilityPixels { uint target_words[]; };
layout(binding = auto, std430) readonly buffer Ties { uvec2 ties[]; };
// plan.comp leaves the number of ties behind the three numbers of this dispatch.
layout(binding = auto, std430) readonly buffer Arguments { uvec4 arguments[]; };
layout(push_constant) uniform Push { uint own_arguments; };

void main() {
    uint group = gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x;
    uint index = group * gl_WorkGroupSize.x + gl_LocalInvocationIndex;
    if (index >= arguments[own_arguments].w) {
        return;
    }
    uvec2 tie = ties[index];
    ivec2 pixel = ivec2(tie.x & 0xffffu, tie.x >> 16 & 0x7fffu);
    // Between equal keys the packets' numbers have decided, which depend on thread timing.
    bool is_exact = tie.x >> 31 != 0u;
    int word = 2 * pixel_index(pixel);
    Packet packet = packet_of(uvec2(tie.y));
    vec2 centre = vec2(pixel) + 0.5;
    vec3 point = position_at(packet.view, centre, key_depth(target_words[word + 1]));
    vec3 ray = pixel_ray(packet.view, centre).direction;
    Face face = face_near(point, ray, packet, tie.y % PACKET_TRIANGLES);

    uint holder = target_words[word];
    bool is_settled;
    do {
        uint expected = holder;
        Face other = face_near(point, ray, packet_of(uvec2(holder)), holder % PACKET_TRIANGLES);
        if (hides(face, other, point, is_exact && outranks(face, other))) {
            holder = atomicCompSwap(target_words[word], expected, tie.y);
        }
        is_settled = holder == expected;
    } while (!is_settled);
}
