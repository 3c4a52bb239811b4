// Writes a fragment of an opaque triangle.
#include "visibility/fragment.glsl"

void main() {
    write_fragment(fragment_word());
}
