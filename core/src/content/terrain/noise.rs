//! The noise behind a coverage's patches and ragged edges. It gives the same bits on every machine.

/// 0 up to 0, 1 from 1, and an S between.
#[inline]
pub(super) fn smoothstep(along: f64) -> f64 {
    let along = along.clamp(0.0, 1.0);
    along * along * (3.0 - 2.0 * along)
}

/// Cloudy noise whose largest features are about 1 wide. Its values are spread about evenly from 0 to 1.
#[inline]
pub(super) fn clouds(mut x: f64, mut z: f64, seed: u32) -> f64 {
    /// An S of this half-width matches the bell curve of the octaves' sum, and so flattens it.
    const SPREAD: f64 = 1.12;
    let mut sum = 0.0;
    for (octave, amplitude) in (0..).zip([1.0, 0.5, 0.25, 0.125]) {
        // Each lattice is turned against the ground and against the one before, so that no rows show.
        (x, z) = (0.8 * x - 0.6 * z + 0.37, 0.6 * x + 0.8 * z + 0.71);
        sum += amplitude * value_noise(x, z, seed.wrapping_mul(4).wrapping_add(octave) ^ (seed >> 30));
        x *= 2.1;
        z *= 2.1;
    }
    smoothstep(0.5 + sum / (2.0 * SPREAD))
}

/// From -1 to 1.
#[inline]
fn value_noise(x: f64, z: f64, seed: u32) -> f64 {
    let (column, along_x) = split(x);
    let (row, along_z) = split(z);
    let across = |row: u32| {
        let left = random(column, row, seed);
        left + (random(column.wrapping_add(1), row, seed) - left) * along_x
    };
    let near = across(row);
    near + (across(row.wrapping_add(1)) - near) * along_z
}

/// The lattice line at or below a coordinate, and the eased way to the next.
#[inline]
fn split(coordinate: f64) -> (u32, f64) {
    let truncated = coordinate as i64;
    let whole = truncated.wrapping_sub(i64::from(coordinate < truncated as f64));
    (whole as u32, smoothstep(coordinate - whole as f64))
}

#[inline]
fn random(column: u32, row: u32, seed: u32) -> f64 {
    let mut bits = (u64::from(column) << 32 | u64::from(row)) ^ u64::from(seed).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    f64::from((bits >> 32) as i32) / 2_147_483_648.0
}
