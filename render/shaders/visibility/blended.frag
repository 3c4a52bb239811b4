// Keeps the nearest blended surfaces of each pixel in order, whatever order they arrive in: each layer keeps the
// nearer of what it holds and what comes, and passes the other on.
#include "visibility/fragment.glsl"
#include "visibility/coplanar.glsl"

layout(binding = auto, std430) buffer VisibilityLayers { uint64_t target_layers[]; };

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
    uint pixel = uint(gl_FragCoord.y) * uint(batch.target_size.x) + uint(gl_FragCoord.x);
    float depth = fragment_depth();
    uvec2 halves = fragment_word();
    if (depth > 1e-30 && depth <= 1.0 && hides_opaque(halves, unpackUint2x32(target_pixels[pixel]))) {
        uint64_t word = packUint2x32(halves);
        for (uint layer = 0u; layer < batch.blend_layers && word != 0ul; layer++) {
            word = min(word, atomicMax(target_layers[pixel * batch.blend_layers + layer], word));
        }
    }
}
