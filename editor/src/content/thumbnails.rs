//! Thumbnails. A separate renderer draws them on another thread, and they are cached in `Intermediate/Thumbnails`.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use egui::{ColorImage, Context, TextureHandle, TextureId, TextureOptions};
use foldhash::{HashMap, HashSet};
use image::RgbaImage;
use jarvig_core::Project;
use jarvig_render::Renderer;
use jarvig_render::internal::Gpu;

use super::listing::ContentEntry;
use super::{ContentItem, preview};
use crate::task::{self, Task, TaskResult};

/// One picture at a time is drawn, and only for tiles that are in view.
pub struct Thumbnails {
    gpu: Gpu,
    /// Each thumbnail with the version of the item that it shows. The texture is `None` if drawing failed.
    done: HashMap<ContentItem, (u64, Option<TextureHandle>)>,
    drawing: Option<Drawing>,
    cancelled: Arc<AtomicBool>,
}

/// The thumbnail that is being drawn, or read from the cache on disk.
struct Drawing {
    item: ContentItem,
    version: u64,
    task: Task<Option<RgbaImage>>,
}

/// Cancels the drawing and waits for it, because a driver may crash if the process ends while a thread is drawing.
impl Drop for Thumbnails {
    fn drop(&mut self) {
        self.cancelled.store(true, Ordering::Relaxed);
        if let Some(drawing) = self.drawing.take()
            && let Err(error) = drawing.task.wait()
        {
            tracing::error!("{error}");
        }
    }
}

impl Thumbnails {
    pub fn new(gpu: &Gpu) -> Self {
        Self { gpu: gpu.clone(), done: HashMap::default(), drawing: None, cancelled: Arc::default() }
    }

    pub fn keep_only(&mut self, entries: &[ContentEntry]) {
        let listed: HashSet<&ContentItem> = entries.iter().map(|entry| &entry.item).collect();
        self.done.retain(|item, _| listed.contains(item));
    }

    /// Takes the thumbnail that was being drawn, if it has ended. One that failed is not tried again until its files
    /// change.
    pub fn poll(&mut self, ctx: &Context) -> TaskResult<()> {
        let Some(finished) = self.drawing.take_if(|drawing| drawing.task.is_finished()) else { return Ok(()) };
        let result = finished.task.wait();
        let texture = match &result {
            Ok(Some(image)) => {
                let size = [image.width() as usize, image.height() as usize];
                let pixels = ColorImage::from_rgba_unmultiplied(size, image);
                Some(ctx.load_texture("thumbnail", pixels, TextureOptions::LINEAR))
            }
            Ok(None) | Err(_) => None,
        };
        self.done.insert(finished.item, (finished.version, texture));
        ctx.request_repaint();
        result.map(drop)
    }

    /// Returns the entry's thumbnail, and starts to draw it if it is missing or stale. A stale one is returned until
    /// the new one is ready.
    pub fn get(&mut self, ctx: &Context, project: &Project, entry: &ContentEntry) -> Option<TextureId> {
        let done = self.done.get(&entry.item);
        if self.drawing.is_none() && done.is_none_or(|(version, _)| *version != entry.version) {
            let gpu = self.gpu.clone();
            let project = project.clone();
            let subject = entry.clone();
            let cancelled = self.cancelled.clone();
            let task =
                task::spawn(ctx, "drawing a thumbnail", move || cached_or_drawn(gpu, &project, &subject, &cancelled));
            self.drawing = Some(Drawing { item: entry.item.clone(), version: entry.version, task });
        }
        let (_, texture) = done?;
        texture.as_ref().map(TextureHandle::id)
    }
}

fn cached_or_drawn(gpu: Gpu, project: &Project, entry: &ContentEntry, cancelled: &AtomicBool) -> Option<RgbaImage> {
    let mut hasher = DefaultHasher::new();
    entry.path.strip_prefix(project.folder()).unwrap_or(&entry.path).hash(&mut hasher);
    if entry.path.as_os_str().is_empty() {
        entry.name.hash(&mut hasher);
    } else if entry.is_piece() {
        entry.item.hash(&mut hasher);
    }
    let folder = project.intermediate_folder().join("Thumbnails");
    let prefix = format!("{:016x}-", hasher.finish());
    let path = folder.join(format!("{prefix}{:016x}.png", entry.version));
    let cached = image::open(&path).ok().map(|image| image.into_rgba8());
    if let Some(image) = cached
        && image.dimensions() == preview::SIZE.into()
    {
        return Some(image);
    }
    let image = preview::draw(&mut Renderer::on(gpu).ok()?, project, entry, cancelled)?;
    // Errors are ignored: a read-only project just has its thumbnails drawn each time.
    remove_older(&folder, &prefix);
    if project.folder().is_dir() && std::fs::create_dir_all(&folder).is_ok() {
        image.save(&path).ok();
    }
    Some(image)
}

fn remove_older(folder: &Path, prefix: &str) {
    for file in std::fs::read_dir(folder).into_iter().flatten().flatten() {
        if file.file_name().as_encoded_bytes().starts_with(prefix.as_bytes()) {
            std::fs::remove_file(file.path()).ok();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::listing::Listing;
    use super::*;

    #[test]
    fn a_thumbnail_that_panics_is_reported_and_not_drawn_again() {
        let ctx = Context::default();
        let folder = tempfile::tempdir().unwrap();
        let Listing { project, entries, .. } = Listing::of(Project::create(folder.path().join("Yard")).unwrap());
        let level = &entries[0];
        let mut thumbnails = Thumbnails::new(&Gpu::new(&Default::default()).unwrap());
        thumbnails.drawing = Some(Drawing { item: level.item.clone(), version: level.version, task: task::panicked() });

        assert!(thumbnails.poll(&ctx).is_err());
        assert_eq!(thumbnails.get(&ctx, &project, level), None);
        assert!(thumbnails.drawing.is_none());
    }
}
