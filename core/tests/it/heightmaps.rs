//! Raw heightmaps.

use jarvig_core::component::Terrain;
use jarvig_core::glam::dvec2;
use jarvig_core::terrain::ByteOrder::{Big, Little};
use jarvig_core::terrain::HeightmapFormat::{Png, R8, R16, R32, Raw};
use jarvig_core::terrain::{HeightmapError, HeightmapFormat, HeightmapOptions};

use crate::terrain::hills;

/// Rows of little-endian samples that rise from black to white along X.
pub fn ramp([width, height]: [u32; 2]) -> Vec<u8> {
    (0..width * height).flat_map(|index| ((index % width * 65535 / (width - 1)) as u16).to_le_bytes()).collect()
}

fn floats(values: &[f32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

#[test]
fn a_square_of_sixteen_bit_samples_is_stretched_over_the_terrain_in_either_order() {
    let little = ramp([33, 33]);
    let big: Vec<u8> = little.chunks(2).flat_map(|pair| [pair[1], pair[0]]).collect();
    for (file, name, order) in [(&little, "ramp.r16", "little"), (&big, "RAMP.RAW", "big")] {
        let mut terrain = Terrain::flat([64, 16], 1.0);
        let layout = terrain.set_heightmap(file, &HeightmapOptions::new(HeightmapFormat::of_path(name).unwrap()));
        assert_eq!(layout.unwrap().to_string(), format!("33 by 33 samples of 16 bits, {order}-endian"));
        let heights = [(-32.0, 8.0), (0.0, 3.0), (32.0, -8.0)].map(|(x, z)| terrain.height_at(dvec2(x, z)).unwrap());
        assert_eq!(heights.map(|height| (height * 100.0).round() / 100.0), [-50.0, 50.0, 150.0]);
    }
}

#[test]
fn every_format_and_byte_order_is_found_again_from_the_file_alone() {
    for cells in [[40, 24], [31, 31], [32, 32]] {
        let mut source = hills(cells);
        source.height_min = -7.0;
        source.height_max = 7.0;
        for (format, tolerance) in [(R8, 0.03), (R16, 0.0002), (R32, 0.00001), (Png, 0.0002)] {
            for order in [Little, Big] {
                let mut copy = source.clone();
                copy.heights = Terrain::flat(cells, 1.0).heights;
                let layout = copy.set_heightmap(&source.heightmap(format, order), &HeightmapOptions::new(Raw)).unwrap();
                assert_eq!((layout.format, layout.byte_order.unwrap_or(order)), (format, order), "{cells:?}");
                assert!(source.heights.iter().zip(copy.heights.iter()).all(|(a, b)| (a - b).abs() < tolerance));
            }
        }
    }
}

#[test]
fn floats_beyond_one_are_metres_and_widen_the_limits() {
    let mut terrain = Terrain::flat([1, 1], 1.0);
    let layout = terrain.set_heightmap(&floats(&[0.5, 812.25, 3.0, -2.0]), &HeightmapOptions::new(R32)).unwrap();
    assert_eq!(terrain.heights.iter().collect::<Vec<_>>(), [0.5, 812.25, 3.0, -2.0]);
    assert_eq!((layout.is_in_metres, terrain.height_min, terrain.height_max), (true, -50.0, 813.0));
}

#[test]
fn a_given_size_and_byte_order_are_obeyed_and_the_terrain_can_take_the_files_cells() {
    let mut terrain = Terrain::flat([8, 8], 4.0);
    let mut options = HeightmapOptions::new(R16);
    options.size = Some([64, 17]);
    options.byte_order = Some(Big);
    options.match_cells = true;
    assert_eq!(terrain.set_heightmap(&ramp([64, 17]), &options).unwrap().byte_order, Some(Big));
    assert_eq!((terrain.cells(), terrain.width_m, terrain.depth_m), ([64, 16], 32.0, 8.0));
}

#[test]
fn a_file_that_cannot_be_told_says_why_and_changes_nothing() {
    let before = hills([8, 24]);
    for (file, format, size, cause) in [
        (ramp([15, 15]), R16, None, "it could be 15 by 15 samples, or 9 by 25 as the terrain is"),
        (ramp([65, 33]), Raw, None, "neither a square nor 9 by 25, as the terrain is; it may be 65 by 33, or 33 by 65"),
        (ramp([33, 33]), R16, Some([32, 32]), "1089 samples of 16 bits are not 32 by 32; it may be 33 by 33"),
        (ramp([33, 33]), R32, Some([u32::MAX; 2]), "2178 bytes are no whole number of 32-bit samples"),
        (Vec::new(), R16, None, "it is 0 by 0 pixels"),
        (floats(&[0.5, 0.25, f32::NAN, 0.3]), R32, None, "NaN in column 0 of row 1"),
        (b"version https://git-lfs.github.com/spec/v1\noid sh".to_vec(), Raw, None, "Git LFS pointer"),
    ] {
        let mut terrain = before.clone();
        let mut options = HeightmapOptions::new(format);
        options.size = size;
        options.match_cells = true;
        let error: HeightmapError = terrain.set_heightmap(&file, &options).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
        assert_eq!(terrain, before);
    }
}
