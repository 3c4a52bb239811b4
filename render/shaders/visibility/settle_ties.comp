// One thread for each sample that lost its pixel by a hair, in two rounds. The first drops those that do not truly hide
// the nearest sample. In the second, the rest take the pixel from each other. So the outcome does not depend on the
// order of the list. The pixel keeps its depth.
#include "scene/pixels.glsl"
#include "visibility/coplanar.glsl"
#include "visibility/ties.glsl"
#include "visibility/work.glsl"
layout(local_size_x = GROUP_SIZE) in;

// Two words to a pixel, the triangle first.
layout(binding = auto, std430) buffer VisibilityPixels { uint target_words[]; };
layout(push_constant) uniform Push { bool is_first_round; };

const uint DROPPED = 0u;

void main() {
    uint index = THREAD_INDEX;
    if (index >= min(counts[TIE_COUNT], batch.tie_capacity) || ties[index].key == DROPPED) {
        return;
    }
    Tie tie = ties[index];
    ivec2 pixel = ivec2(tie.pixel & 0xffffu, tie.pixel >> 16);
    int word = 2 * pixel_index(pixel);
    uint nearest_key = target_words[word + 1];
    if (!are_tied(tie.key, nearest_key)) {
        ties[index].key = DROPPED;
        return;
    }
    Packet packet = packet_of(uvec2(tie.triangle));
    vec2 centre = vec2(pixel) + 0.5;
    vec3 point = position_at(packet.view, centre, key_depth(nearest_key));
    vec3 ray = pixel_ray(packet.view, centre).direction;
    Face face = face_near(point, ray, packet, tie.triangle % PACKET_TRIANGLES);
    // Where faces cross, a nearer key decides. Between equal keys the packets' numbers did, which depend on timing.
    bool goes_by_rank = !is_first_round || tie.key == nearest_key;

    // Other threads may be writing it.
    uint holder = atomicOr(target_words[word], 0u);
    bool is_settled;
    do {
        uint expected = holder;
        Face other = face_near(point, ray, packet_of(uvec2(holder)), holder % PACKET_TRIANGLES);
        if (!hides(face, other, point, goes_by_rank && outranks(face, other))) {
            ties[index].key = DROPPED;
        } else if (!is_first_round) {
            holder = atomicCompSwap(target_words[word], expected, tie.triangle);
        }
        is_settled = holder == expected;
    } while (!is_settled);
}
