// Writes a fragment of an alpha-tested triangle, if it passes the test.
#include "visibility/fragment.glsl"
#include "textures/alpha.glsl"

void main() {
    uvec2 word = fragment_word();
    vec3 dx = dFdx(attributes.xyz), dy = dFdy(attributes.xyz);
    if (!is_kept(fragment_view())) {
        return;
    }
    vec2 uv = attributes.xy;
    float vertex_alpha = attributes.z;
    if (CUTS_BY_THE_METRE) {
        Packet packet = load_packet(ids.x / PACKET_TRIANGLES);
        Instance instance = load_instance(packet.instance);
        if (has_flag(instance, CUT_BY_THE_METRE)) {
            mat2x3 gradients;
            uv = cutout_uv(instance, packet.first_triangle + ids.x % PACKET_TRIANGLES, attributes.xyz, gradients);
            dx.xy = scale_and_rotate(instance, dx) * gradients;
            dy.xy = scale_and_rotate(instance, dy) * gradients;
            vertex_alpha = 1.0;
        }
    }
    if (material_covers(ids.z, uv, dx.xy, dy.xy, vertex_alpha)) {
        write_fragment(word);
    }
}
