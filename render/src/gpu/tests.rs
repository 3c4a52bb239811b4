//! Recording and submitting, on a real device with the validation layer on.

use vulkano::format::Format;

use super::*;

#[test]
fn commands_see_what_the_ones_before_them_wrote() {
    let gpu = Gpu::for_tests();
    let (first, second) = (gpu.buffer(32).unwrap(), gpu.buffer(32).unwrap());
    let readback = gpu.run(|rec| {
        rec.fill(&first, 7);
        rec.write(&first, 4, &[1_u32, 2]);
        rec.write(&first, 16, &[3_u32]);
        rec.write(&first, 8, &[4_u32]);
        rec.copy(&first, &second, 32);
        let readback = rec.read(&second, 32);
        assert_eq!(readback.get::<u32>(), None);
        readback
    });
    assert_eq!(readback.unwrap().get::<u32>().unwrap(), [7, 1, 4, 7, 3, 7, 7, 7]);
    assert_eq!(gpu.validation_messages(), Vec::<String>::new());
}

#[test]
fn uploads_larger_than_the_staging_buffer_arrive_whole() {
    let gpu = Gpu::for_tests();
    let words: Vec<u32> = (0..1_000_000).collect();
    let buffer = gpu.buffer(4_000_000).unwrap();
    let readback = gpu.run(|rec| {
        rec.write(&buffer, 0, &words[..400_000]);
        for start in (400_000..1_000_000).step_by(50_000) {
            rec.write(&buffer, start as u64 * 4, &words[start..start + 50_000]);
        }
        rec.read(&buffer, buffer.bytes())
    });
    assert!(readback.unwrap().get::<u32>().unwrap() == words);
}

#[test]
fn levels_and_layers_of_images_are_addressed_separately() {
    let gpu = Gpu::for_tests();
    let spec = ImageSpec::new(Format::R8G8B8A8_UNORM, 2, 2).layers(2).mips(2);
    let (from, to) = (gpu.image(spec.clone()).unwrap(), gpu.image(spec).unwrap());
    let readback = gpu.run(|rec| {
        rec.clear_image(&to, [1.0; 4]);
        rec.write_image(&from, 1, 0, &[1, 2, 3, 4]);
        rec.copy_image(&from, 0, &to, 1, 1);
        rec.read_image(&to.mip(1).unwrap())
    });
    assert_eq!(readback.unwrap().get::<u8>().unwrap(), [255, 255, 255, 255, 1, 2, 3, 4]);
    assert_eq!(gpu.validation_messages(), Vec::<String>::new());
}

/// Without this, a silent validation layer would prove nothing.
#[test]
fn the_validation_layer_is_heard() {
    let gpu = Gpu::new(&DeviceOptions { validate: true, ..DeviceOptions::default() }).unwrap();
    let buffer = gpu.buffer(16).unwrap();
    gpu.run(|rec| rec.copy(&buffer, &buffer, 16)).unwrap();
    assert!(gpu.validation_messages().iter().any(|message| message.contains("vkCmdCopyBuffer")));
}

/// A frame that failed leaves such images.
#[test]
fn an_image_that_no_submission_has_seen_is_freed_when_it_is_dropped() {
    let gpu = Gpu::for_tests();
    let image = gpu.image(ImageSpec::new(Format::R8G8B8A8_UNORM, 4, 4)).unwrap();
    let on_device = Arc::downgrade(image.view().image());
    drop(image);
    assert!(on_device.upgrade().is_none());
}

#[test]
fn a_panic_while_compiling_is_an_error_of_each_submission_that_needs_the_pipeline() {
    // Reading its header panics.
    static EMPTY: Shader = Shader { name: "empty", spirv: &[] };
    let gpu = Gpu::for_tests();
    for _ in 0..2 {
        let error = gpu.run(|rec| rec.dispatch(Kernel::new(&EMPTY), [1; 3])).unwrap_err();
        assert!(error.to_string().contains("internal error while compiling a pipeline"), "{error}");
    }
    assert_eq!(gpu.run(|_| ()), Ok(()));
}
