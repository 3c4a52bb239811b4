//! The textures that a world's materials use, from the request to the pool.

use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};
use jarvig_core::internal::task::{Pool, TaskSet};
use jarvig_core::internal::text::printable;

use super::pixels::Pixels;
use super::pools::{Placed, Pools};
use super::source::{Source, unusable};
use crate::error::Result;
use crate::gpu::{Gpu, Recorder};

/// Few, because each may hold a very large image. They are not rayon's shared threads, which frames wait for.
const DECODING_THREADS: usize = 4;
/// A frame stops uploading once it has passed this, so that a level's textures cause no long stall.
const UPLOAD_BYTES_PER_FRAME: usize = 32 << 20;

/// One pool serves every renderer of the process.
static DECODERS: LazyLock<Pool> = LazyLock::new(|| Pool::new("decoding an image", DECODING_THREADS));

enum Texture {
    Loading,
    Ready(Placed),
    /// Every pool was full. It is tried again when another texture goes.
    LeftOut,
    Unusable,
}

#[derive(Default)]
struct Decoded {
    mips: Option<Vec<Pixels>>,
    warnings: Vec<String>,
}

pub(super) struct Library {
    pub pools: Pools,
    textures: HashMap<Source, Texture>,
    /// One for each texture that is loading.
    tasks: TaskSet<Source, Decoded>,
    /// Each is warned of once, since a level that has one such texture may have hundreds.
    has_shrunk_one: bool,
    has_left_one_out: bool,
}

impl Library {
    pub fn new(gpu: &Gpu, pool_bytes: usize) -> Result<Self> {
        Ok(Self {
            pools: Pools::new(gpu, pool_bytes)?,
            textures: HashMap::default(),
            tasks: TaskSet::new(DECODERS.clone()),
            has_shrunk_one: false,
            has_left_one_out: false,
        })
    }

    /// Starts loading the sources that are new, and drops the textures of all others.
    pub fn keep_only<'a>(&mut self, sources: impl Iterator<Item = &'a Source>) {
        let sources: Vec<_> = sources.collect();
        let wanted: HashSet<_> = sources.iter().copied().collect();
        let mut has_room = false;
        for (source, texture) in self.textures.extract_if(|source, _| !wanted.contains(source)) {
            self.tasks.cancel(&source);
            if let Texture::Ready(placed) = texture {
                self.pools.remove(placed);
                has_room = true;
            }
        }
        for source in sources {
            if self.textures.get(source).is_none_or(|texture| has_room && matches!(texture, Texture::LeftOut)) {
                self.load(source.clone());
            }
        }
    }

    fn load(&mut self, source: Source) {
        self.textures.insert(source.clone(), Texture::Loading);
        self.tasks.spawn(source.clone(), move || {
            let mut warnings = Vec::new();
            let mips = source.load(&mut warnings);
            Decoded { mips, warnings }
        });
    }

    /// Uploads what has been decoded. Returns whether any texture changed.
    pub fn receive(&mut self, rec: &mut Recorder) -> Result<bool> {
        let mut changed = false;
        let mut uploaded = 0;
        while uploaded < UPLOAD_BYTES_PER_FRAME
            && let Some((source, decoded)) = self.tasks.try_next()
        {
            let Decoded { mips, warnings } = decoded.unwrap_or_else(|error| {
                tracing::error!("{}", unusable(&source.name(), &error.to_string()));
                Decoded::default()
            });
            for warning in warnings {
                tracing::warn!("{warning}");
            }
            let texture = self.textures.get_mut(&source).expect("dropping a texture cancels its task");
            *texture = Texture::Unusable;
            changed = true;
            let Some(mips) = mips else { continue };
            uploaded += size_of_val(&*mips[0].texels);
            let placed = self.pools.add(rec, &mips, source.encoding())?;
            *texture = placed.map_or(Texture::LeftOut, Texture::Ready);
            self.warn_of_crowding(&source, mips[0].width, placed);
        }
        Ok(changed)
    }

    fn warn_of_crowding(&mut self, source: &Source, side: usize, placed: Option<Placed>) {
        let (has_warned, outcome) = match placed {
            Some(placed) if placed.side() == side => return,
            Some(_) => (&mut self.has_shrunk_one, "are drawn smaller"),
            None => (&mut self.has_left_one_out, "get a stand-in"),
        };
        if !std::mem::replace(has_warned, true) {
            let first = source.name();
            tracing::warn!(
                "the level has more textures than fit, so some {outcome}; the first is {}",
                printable(&first)
            );
        }
    }

    pub fn is_loading(&self) -> bool {
        !self.tasks.is_empty()
    }

    pub fn placed(&self, source: &Source) -> Option<Placed> {
        match self.textures.get(source)? {
            Texture::Ready(placed) => Some(*placed),
            Texture::Loading | Texture::LeftOut | Texture::Unusable => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::log::logged_errors;
    use crate::textures::source::Checker;

    #[test]
    fn an_image_whose_decoder_panics_is_reported_and_not_tried_again() {
        let gpu = Gpu::for_tests();
        let mut rec = gpu.recorder().unwrap();
        let mut library = Library::new(&gpu, 1 << 20).unwrap();
        let source = Source::Checker(Checker::Near);
        library.keep_only([&source].into_iter());
        library.tasks.spawn(source.clone(), || panic!("bad row"));

        let errors = logged_errors(|| {
            while library.is_loading() {
                library.receive(&mut rec).unwrap();
                std::thread::yield_now();
            }
        });
        assert!(matches!(&errors[..], [error] if error.ends_with("while decoding an image: bad row")), "{errors:?}");
        library.keep_only([&source].into_iter());
        assert!(!library.is_loading() && library.placed(&source).is_none());
    }
}
