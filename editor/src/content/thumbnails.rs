//! Thumbnails, drawn by a renderer of their own on another thread and kept in `Intermediate/Thumbnails`.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use egui::{ColorImage, Context, TextureHandle, TextureId, TextureOptions};
use foldhash::HashMap;
use image::RgbaImage;
use jarvig_core::Project;
use jarvig_render::Renderer;
use jarvig_render::internal::Gpu;

use super::listing::Entry;
use super::{ContentItem, portrait};
use crate::task::Task;

/// One picture at a time is drawn, and only for tiles that are in view.
pub struct Thumbnails {
    gpu: Gpu,
    /// With the version that each shows. `None` is a picture that could not be made.
    done: HashMap<ContentItem, (u64, Option<TextureHandle>)>,
    drawing: Option<Task<Option<RgbaImage>>>,
    subject: Option<(ContentItem, u64)>,
    given_up: Arc<AtomicBool>,
}

/// A driver may crash if the process ends while another thread is drawing.
impl Drop for Thumbnails {
    fn drop(&mut self) {
        self.given_up.store(true, Ordering::Relaxed);
        self.drawing.take().into_iter().for_each(Task::join);
    }
}

impl Thumbnails {
    pub fn new(gpu: &Gpu) -> Self {
        Self { gpu: gpu.clone(), done: HashMap::default(), drawing: None, subject: None, given_up: Arc::default() }
    }

    pub fn keep_only(&mut self, entries: &[Entry]) {
        self.done.retain(|item, _| entries.iter().any(|entry| entry.item == *item));
    }

    /// An older picture stands in while a newer is drawn.
    pub fn get(&mut self, ctx: &Context, project: &Project, entry: &Entry) -> Option<TextureId> {
        let image = Task::finished(&mut self.drawing).flatten();
        if let Some((item, version)) = self.subject.take_if(|_| self.drawing.is_none()) {
            let texture = image.map(|image| {
                let size = [image.width() as usize, image.height() as usize];
                ctx.load_texture("thumbnail", ColorImage::from_rgba_unmultiplied(size, &image), TextureOptions::LINEAR)
            });
            self.done.insert(item, (version, texture));
            ctx.request_repaint();
        }
        let done = self.done.get(&entry.item);
        if self.drawing.is_none() && done.is_none_or(|(version, _)| *version != entry.version) {
            self.subject = Some((entry.item.clone(), entry.version));
            let (gpu, project, entry) = (self.gpu.clone(), project.clone(), entry.clone());
            let given_up = self.given_up.clone();
            self.drawing = Some(Task::start(ctx, move || cached_or_drawn(gpu, &project, &entry, &given_up)));
        }
        Some(done?.1.as_ref()?.id())
    }
}

fn cached_or_drawn(gpu: Gpu, project: &Project, entry: &Entry, given_up: &AtomicBool) -> Option<RgbaImage> {
    let mut hasher = DefaultHasher::new();
    entry.path.strip_prefix(project.folder()).unwrap_or(&entry.path).hash(&mut hasher);
    let (folder, prefix) = (project.intermediate_folder().join("Thumbnails"), format!("{:016x}-", hasher.finish()));
    let path = folder.join(format!("{prefix}{:016x}.png", entry.version));
    let cached = image::open(&path).ok().map(|image| image.into_rgba8());
    cached.filter(|image| image.dimensions() == portrait::SIZE.into()).or_else(|| {
        let image = portrait::draw(&mut Renderer::on(gpu).ok()?, project, entry, given_up)?;
        // A project that cannot be written to has its thumbnails drawn each time.
        remove_older(&folder, &prefix);
        std::fs::create_dir_all(&folder).ok().and_then(|()| image.save(&path).ok());
        Some(image)
    })
}

fn remove_older(folder: &Path, prefix: &str) {
    for file in std::fs::read_dir(folder).into_iter().flatten().flatten() {
        if file.file_name().as_encoded_bytes().starts_with(prefix.as_bytes()) {
            std::fs::remove_file(file.path()).ok();
        }
    }
}
