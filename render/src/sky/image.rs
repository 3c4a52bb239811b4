//! Loading a sky's image in the background.

use std::sync::LazyLock;

use jarvig_core::Project;
use jarvig_core::component::Sky;
use jarvig_core::internal::project::sky_image_file;
use jarvig_core::internal::task::{Pool, TaskSet};
use jarvig_core::internal::text::{printable, quoted};

use super::decode;
use super::image_sun::take_sun;
use super::panorama::Grid;
use super::prepared::Prepared;

/// The largest image takes gigabytes to decode, so the process decodes one at a time.
static DECODER: LazyLock<Pool> = LazyLock::new(|| Pool::new("decoding a sky", 1));

/// The fields of a [`Sky`] that its loading depends on.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Source {
    path: String,
    with_sun: bool,
}

pub(super) struct ImageLoader {
    wanted: Option<Source>,
    tasks: TaskSet<Source, Result<Prepared, String>>,
}

impl ImageLoader {
    pub fn new() -> Self {
        Self { wanted: None, tasks: TaskSet::new(DECODER.clone()) }
    }

    /// Starts to load the sky's image unless that has been done, and abandons any other.
    pub fn want(&mut self, sky: Option<&Sky>, project: Option<&Project>) {
        let wanted = sky.map(|sky| Source { path: sky.image.clone(), with_sun: sky.image_sun });
        if wanted == self.wanted {
            return;
        }
        if let Some(abandoned) = std::mem::replace(&mut self.wanted, wanted.clone()) {
            self.tasks.cancel(&abandoned);
        }
        if let Some(source) = wanted {
            let project = project.cloned();
            self.tasks.spawn(source.clone(), move || load(&source, project.as_ref()));
        }
    }

    /// `Some` once for each image. It holds `None` for one that cannot be used, of which the user has been told.
    pub fn receive(&mut self) -> Option<Option<Prepared>> {
        let (source, outcome) = self.tasks.try_next()?;
        let unusable = |cause: &str| {
            let path = quoted(&source.path);
            format!("the sky's image {path} cannot be used, so the gradient is drawn: {}", printable(cause))
        };
        match outcome {
            Ok(Ok(prepared)) => return Some(Some(prepared)),
            Ok(Err(cause)) => tracing::warn!("{}", unusable(&cause)),
            Err(error) => tracing::error!("{}", unusable(&error.to_string())),
        }
        Some(None)
    }

    pub fn is_loading(&self) -> bool {
        !self.tasks.is_empty()
    }
}

fn load(source: &Source, project: Option<&Project>) -> Result<Prepared, String> {
    let mut sharpest = decode::file(&sky_image_file(project, &source.path)?)?;
    let sun = if source.with_sun { take_sun(&mut sharpest) } else { None };
    let mut mips = vec![sharpest];
    while let Some(last) = mips.last().filter(|last| last.grid.height() >= 16) {
        mips.push(last.on(Grid::equirectangular(last.grid.width() / 2, last.grid.height() / 2)));
    }
    Ok(Prepared::new(&mips[0], &mips, sun))
}
