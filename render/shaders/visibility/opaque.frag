#include "visibility/fragment.glsl"

void main() {
    write_fragment();
}
