//! The KTX2 and WebP files here are the fuzzers' seeds. Basis Universal's encoder and libwebp made the compressed ones.

use std::path::Path;

use image::{GrayImage, ImageBuffer, ImageFormat, LumaA, RgbImage, RgbaImage};
use jarvig_core::internal::texture::{ImageUse, Pixels, check_image, decode_image};

use super::encoded;

/// The quarters of a picture of 30 x 22, which meet at (16, 12): the top row, then the bottom row.
const QUARTERS: [[u8; 4]; 4] = [[200, 100, 50, 255], [50, 200, 100, 64], [100, 50, 200, 255], [166, 179, 238, 255]];

fn seed(name: &str) -> Vec<u8> {
    let (_, format) = name.rsplit_once('.').unwrap();
    std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("../fuzz/seeds").join(format).join(name)).unwrap()
}

fn patched(mut bytes: Vec<u8>, offset: usize, words: &[u32]) -> Vec<u8> {
    bytes.splice(offset..offset + 4 * words.len(), words.iter().flat_map(|word| word.to_le_bytes()));
    bytes
}

#[track_caller]
fn assert_near(found: [u8; 4], wanted: [u8; 4], tolerance: u8, name: &str) {
    assert!(found.iter().zip(wanted).all(|(a, b)| a.abs_diff(b) <= tolerance), "{name}: {found:?} for {wanted:?}");
}

#[track_caller]
fn assert_refused(bytes: &[u8], cause: &str) {
    for error in [check_image(bytes).unwrap_err(), decode_image(bytes, ImageUse::Color).unwrap_err()] {
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn every_format_gives_the_same_picture() {
    let picture = RgbaImage::from_fn(30, 22, |x, y| QUARTERS[(x / 16 + y / 12 * 2) as usize].into());
    let deep = image::DynamicImage::from(picture.clone()).into_rgba16();
    let made = [("PNG", encoded(picture, ImageFormat::Png), 0), ("16 bits", encoded(deep, ImageFormat::Png), 0)];
    let stored = [
        ("quarters-lossless.webp", 0),
        ("quarters-lossy.webp", 4),
        ("quarters-etc1s.ktx2", 8),
        ("quarters-uastc.ktx2", 1),
        ("quarters-uastc-zstd.ktx2", 1),
        ("quarters-rgba.ktx2", 0),
        ("quarters-bgra-zlib.ktx2", 0),
        ("quarters-bottom-up-zstd.ktx2", 0),
        ("quarters-swizzled-zstd.ktx2", 0),
    ];
    for (name, bytes, tolerance) in made.into_iter().chain(stored.map(|(name, within)| (name, seed(name), within))) {
        assert_eq!(check_image(&bytes), Ok(()), "{name}");
        let pixels = decode_image(&bytes, ImageUse::Color).unwrap();
        assert_eq!((pixels.width, pixels.height), (30, 22), "{name}");
        for (corner, quarter) in [0, 29, 21 * 30, 22 * 30 - 1].into_iter().zip(QUARTERS) {
            assert_near(pixels.texels[corner], quarter, tolerance, name);
        }
    }
    for format in [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::WebP] {
        let grey = encoded(GrayImage::from_pixel(2, 2, [90].into()), format);
        assert_eq!(decode_image(&grey, ImageUse::Color), Ok(Pixels::filled(2, [90, 90, 90, 255])));
    }
}

#[test]
fn a_normal_map_of_two_channels_gets_its_third() {
    let whole = encoded(RgbImage::from_pixel(2, 2, [166, 179, 238].into()), ImageFormat::Png);
    let stored = ["normal-etc1s.ktx2", "normal-uastc.ktx2", "normal-rg.ktx2"].map(|name| (name, seed(name)));
    for (name, bytes) in stored.into_iter().chain([("PNG", whole)]) {
        assert_near(decode_image(&bytes, ImageUse::Normals).unwrap().texels[0], [166, 179, 238, 255], 5, name);
    }
    let as_color = decode_image(&seed("normal-rg.ktx2"), ImageUse::Color).unwrap();
    assert_eq!(as_color.texels[0], [166, 166, 166, 179]);
}

#[test]
fn refusals_give_the_cause() {
    assert_refused(b"", "not a PNG, JPEG, WebP or KTX2");
    assert_refused(b"GIF89a", "not a PNG, JPEG, WebP or KTX2");
    assert_refused(b"version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12\n", "git lfs pull");
    assert_refused(&seed("bad-animation.webp"), "animation");
    for format in [ImageFormat::Png, ImageFormat::Jpeg] {
        assert_refused(&encoded(GrayImage::new(16_385, 1), format), "16385 x 1");
    }
    let png = encoded(GrayImage::new(64, 2), ImageFormat::Png);
    assert!(check_image(&png[..png.len() - 20]).unwrap_err().contains("cut short"));
    assert!(decode_image(&png[..png.len() - 20], ImageUse::Color).unwrap_err().contains("damaged"));
    assert!(check_image(&[&png[..45], &[0; 4096]].concat()).unwrap_err().contains("cut short"));
    assert_eq!(check_image(&[&png[..], b"and a note after its end"].concat()), Ok(()));
    for name in ["quarters-lossy.webp", "quarters-lossless.webp", "quarters-etc1s.ktx2", "quarters-rgba.ktx2"] {
        let bytes = seed(name);
        assert_refused(&bytes[..bytes.len() - 4], "cut short");
    }
    let ktx2 = || seed("quarters-uastc.ktx2");
    assert_refused(&patched(ktx2(), 12, &[145]), "VkFormat 145");
    assert_refused(&patched(ktx2(), 36, &[6]), "cube map");
    assert_refused(&patched(ktx2(), 40, &[40]), "more mips");
}

#[test]
fn a_small_file_cannot_ask_for_much_memory() {
    assert_refused(&patched(seed("quarters-etc1s.ktx2"), 20, &[1 << 20, 4]), "16384 a side");
    assert_refused(&patched(seed("red-etc1s.ktx2"), 20, &[16_384, 16_384]), "8192 x 8192");
    assert_refused(&patched(seed("quarters-uastc-zstd.ktx2"), 96, &[0, 256]), "does not match its size");
    assert_refused(&patched(seed("quarters-lossless.webp"), 21, &[0x0fff_ffff]), "limit for WebP");
    let lossy = seed("quarters-lossy.webp");
    let frame = lossy.windows(4).position(|name| name == b"VP8 ").unwrap();
    assert_refused(&patched(lossy, frame + 14, &[0x3fff_3fff]), "two different sizes");

    // A Zstandard frame with a huge window, and 13 GB of runs.
    let mut bomb = seed("quarters-swizzled-zstd.ktx2");
    let start = bomb.windows(4).position(|magic| magic == b"\x28\xb5\x2f\xfd").unwrap();
    bomb.truncate(start + 4);
    bomb.extend([0, 0xf0].iter().chain(&[2, 0, 16, 7].repeat(100_000)));
    let length = (bomb.len() - start) as u32;
    assert!(decode_image(&patched(bomb, 88, &[length]), ImageUse::Color).unwrap_err().contains("Zstandard"));
}

#[test]
fn a_huffman_table_that_the_transcoder_would_overrun_is_refused() {
    let file = seed("noise-etc1s.ktx2");
    let word = |at: usize| u32::from_le_bytes(*file[at..].first_chunk().unwrap()) as usize;
    let first_table = word(64) + 20 * (1 + word(40));
    // One symbol, whose code is 16 bits long.
    let file = patched(file, first_table, &[1 | 21 << 14, 0, 1 << 15]);
    assert!(decode_image(&file, ImageUse::Color).unwrap_err().contains("ETC1S codebooks"));
}

#[test]
fn of_a_large_ktx2_image_only_the_mip_that_is_kept_is_read() {
    let mut file = patched(seed("normal-rg.ktx2")[..80].to_vec(), 12, &[9, 1, 4096, 4096, 0, 0, 1, 2, 3, 128]);
    let mip = miniz_oxide::deflate::compress_to_vec_zlib(&vec![90; 2048 * 2048], 1);
    // The first mip is no zlib stream at all.
    file.extend([0, 8, 4096 * 4096, 192, mip.len() as u64, 2048 * 2048].map(u64::to_le_bytes).as_flattened());
    file.resize(192, 0);
    file.extend(mip);
    assert!(decode_image(&file, ImageUse::Data) == Ok(Pixels::filled(2048, [90, 90, 90, 255])));
}

/// Stripes one texel wide, and then a block of grey.
fn striped(x: u32, length: u32) -> u8 {
    if x < length / 2 { (x % 2 * 255) as u8 } else { 90 }
}

#[test]
fn a_large_image_is_reduced_in_linear_light() {
    for (width, height) in [(16_384, 3), (3, 16_384), (9001, 1), (1, 5000)] {
        let picture = GrayImage::from_fn(width, height, |x, y| [striped(if width > 3 { x } else { y }, 4000)].into());
        let bytes = encoded(picture, ImageFormat::Png);
        for (usage, mean) in [(ImageUse::Color, 188), (ImageUse::Data, 128)] {
            let Pixels { width: across, height: down, texels } = decode_image(&bytes, usage).unwrap();
            assert_eq!([across, down], [width, height].map(|length| length.min(2048) as usize));
            assert_eq!([texels[30], texels[texels.len() - 1]], [[mean, mean, mean, 255], [90, 90, 90, 255]]);
        }
    }
}

#[test]
fn a_large_jpeg_is_read_by_rows() {
    let mut file = encoded(GrayImage::from_pixel(8, 8, [128].into()), ImageFormat::Jpeg);
    let [frame, scan] = [0xc0, 0xda].map(|marker| file.windows(2).position(|it| it == [0xff, marker]).unwrap());
    file.splice(frame + 5..frame + 9, [1040_u16, 16_384].into_iter().flat_map(u16::to_be_bytes));
    // In the standard tables, three bytes are four blocks of middle grey.
    file.truncate(scan + 10);
    file.extend([0x28, 0xa2, 0x8a].repeat(130 * 2048 / 4));
    file.extend([0xff, 0xd9]);
    let Pixels { width, height, texels } = decode_image(&file, ImageUse::Color).unwrap();
    assert_eq!((width, height), (2048, 1040));
    assert!(texels.iter().all(|&texel| texel == [128, 128, 128, 255]));
}

#[test]
fn an_interlaced_png_gives_what_a_plain_one_does() {
    let passes = [[0, 0, 8, 8], [4, 0, 8, 8], [0, 4, 4, 8], [2, 0, 4, 4], [0, 2, 2, 4], [1, 0, 2, 2], [0, 1, 1, 2]];
    for (width, height) in [(1, 1), (13, 9), (4100, 5), (3, 4100)] {
        let picture = GrayImage::from_fn(width, height, |x, y| [(x * 7 + y * 29) as u8].into());
        let mut rows = Vec::new();
        for [left, top, across, down] in passes.into_iter().filter(|pass| pass[0] < width) {
            for y in (top..height).step_by(down as usize) {
                rows.push(0);
                rows.extend((left..width).step_by(across as usize).map(|x| picture[(x, y)][0]));
            }
        }
        let mut info = png::Info::with_size(width, height);
        info.interlaced = true;
        let mut bytes = Vec::new();
        let mut writer = png::Encoder::with_info(&mut bytes, info).unwrap().write_header().unwrap();
        writer.write_chunk(png::chunk::IDAT, &miniz_oxide::deflate::compress_to_vec_zlib(&rows, 1)).unwrap();
        drop(writer);
        let plain = decode_image(&encoded(picture, ImageFormat::Png), ImageUse::Color).unwrap();
        assert!(decode_image(&bytes, ImageUse::Color).unwrap() == plain, "{width} x {height}");
    }
}

#[test]
fn wires_that_are_finer_than_what_is_kept_still_cover_as_much() {
    let wires = ImageBuffer::from_fn(8192, 1, |x, _| if x % 8 == 0 { LumaA([200_u8, 255]) } else { LumaA([0, 0]) });
    let kept = decode_image(&encoded(wires, ImageFormat::Png), ImageUse::Cutout(200)).unwrap();
    let solid: Vec<_> = kept.texels.iter().filter(|texel| texel[3] >= 200).collect();
    assert!(solid.len().abs_diff(2048 / 8) <= 2, "{}", solid.len());
    assert!(solid.iter().all(|texel| texel[0] >= 198), "the black between the wires shows");

    let opacity =
        encoded(GrayImage::from_fn(8192, 1, |x, _| [if x % 8 == 0 { 255 } else { 0 }].into()), ImageFormat::Png);
    let kept = decode_image(&opacity, ImageUse::Opacity).unwrap();
    assert!(kept.texels.iter().filter(|texel| texel[3] >= 128).count().abs_diff(2048 / 8) <= 2);
}
