use jarvig_core::internal::texture::{ImageUse, Pixels, Resampling, mip_chain};

fn picture(width: usize, height: usize, texel: impl Fn(usize, usize) -> [u8; 4]) -> Pixels {
    Pixels { width, height, texels: (0..width * height).map(|index| texel(index % width, index / width)).collect() }
}

/// The share of the columns in `range`, as parts of 4, that passes the test.
fn cover(mip: &Pixels, range: std::ops::Range<usize>, cutoff: u8) -> f32 {
    let columns = range.start * mip.width / 4..range.end * mip.width / 4;
    let texels = mip.texels.chunks(mip.width).flat_map(|row| &row[columns.clone()]);
    texels.filter(|texel| texel[3] >= cutoff).count() as f32 / (columns.len() * mip.height) as f32
}

#[test]
fn mips_average_light_for_colour_and_numbers_for_data() {
    let stripes = |usage| mip_chain(picture(4, 4, |x, _| [(x % 2 * 255) as u8; 4]), 4, usage, Resampling::Repeat);
    assert_eq!(stripes(ImageUse::Color).iter().map(|mip| mip.width).collect::<Vec<_>>(), [4, 2, 1]);
    assert_eq!(stripes(ImageUse::Color)[2].texels, [[188, 188, 188, 128]]);
    assert_eq!(stripes(ImageUse::Data)[2].texels, [[128; 4]]);
    // The black is transparent.
    assert_eq!(stripes(ImageUse::Translucent)[2].texels, [[255, 255, 255, 128]]);
}

#[test]
fn each_part_of_a_cutout_covers_as_much_in_every_mip() {
    // From the left: nothing, sparse wires, dense wires, and a board.
    let fence = picture(128, 128, |x, y| match [false, y % 16 < 2, y % 8 < 5, true][x / 32] {
        true => [200, 200, 200, 255],
        false => [0; 4],
    });
    for mip in &mip_chain(fence, 128, ImageUse::Cutout(128), Resampling::Clamp)[..4] {
        assert_eq!([cover(mip, 0..1, 128), cover(mip, 3..4, 128)], [0.0, 1.0]);
        assert!((cover(mip, 1..2, 128) - 0.125).abs() < 0.03 && (cover(mip, 2..3, 128) - 0.625).abs() < 0.03);
        assert!(mip.texels.iter().all(|texel| texel[3] < 128 || texel[0] >= 195), "a dark fringe at {}", mip.width);
    }
}

#[test]
fn a_cutouts_mips_follow_its_cutoff() {
    for (cutoff, share) in [(32, 0.875), (128, 0.5), (224, 0.125)] {
        let ramps = picture(64, 64, |x, _| [255, 255, 255, ((x % 16).abs_diff(8) * 255 / 8) as u8]);
        for mip in &mip_chain(ramps, 128, ImageUse::Cutout(cutoff), Resampling::Repeat)[1..4] {
            assert!((cover(mip, 0..4, cutoff) - share).abs() < 0.02, "{cutoff} at {}", mip.width);
        }
    }
}
