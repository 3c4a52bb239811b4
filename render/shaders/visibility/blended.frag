// Keeps the nearest blended surfaces of each pixel in order, whatever order they arrive in: each layer keeps the
// nearer of what it holds and what comes, and passes the other on.
#include "visibility/fragment.glsl"
#include "visibility/coplanar.glsl"

#ifdef PORTABLE
layout(binding = auto, std430) buffer VisibilityLayers { uint layer_words[]; };

// The first round sorts the keys. The second sorts the triangles within each run of equal keys.
void insert(uint first, uint end, uvec2 word) {
    for (uint layer = first; layer < end && word.x != 0u && word.y != 0u; layer++) {
        if (!names_triangles) {
            word.y = min(word.y, atomicMax(layer_words[2u * layer + 1u], word.y));
        } else if (layer_words[2u * layer + 1u] == word.y) {
            word.x = min(word.x, atomicMax(layer_words[2u * layer], word.x));
        }
    }
}
#else
layout(binding = auto, std430) buffer VisibilityLayers { uint64_t target_layers[]; };

void insert(uint first, uint end, uvec2 halves) {
    uint64_t word = packUint2x32(halves);
    for (uint layer = first; layer < end && word != 0ul; layer++) {
        word = min(word, atomicMax(target_layers[layer], word));
    }
}
#endif

bool hides_opaque(uvec2 word, uvec2 opaque) {
    if (!are_tied(word.y, opaque.y)) {
        return word.y > opaque.y;
    }
    Packet packet = load_packet(word.x / PACKET_TRIANGLES);
    vec3 point = position_at(packet.view, gl_FragCoord.xy, key_depth(opaque.y));
    vec3 ray = pixel_ray(packet.view, gl_FragCoord.xy).direction;
    Face face = face_near(point, ray, packet, word.x % PACKET_TRIANGLES);
    Face other = face_near(point, ray, load_packet(opaque.x / PACKET_TRIANGLES), opaque.x % PACKET_TRIANGLES);
    return hides(face, other, point, word.y > opaque.y);
}

void main() {
    float depth = fragment_depth();
    uvec2 word = fragment_word();
    if (is_kept(fragment_view()) && depth > 1e-30 && depth <= 1.0) {
        int pixel = int(gl_FragCoord.y) * batch.target_size.x + int(gl_FragCoord.x);
        if (hides_opaque(word, read_pixel(pixel))) {
            insert(uint(pixel) * batch.blend_layers, uint(pixel + 1) * batch.blend_layers, word);
        }
    }
}
