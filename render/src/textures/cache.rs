//! The textures that a world's materials use: decoding them in the background, uploading them and evicting them.

use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};
use jarvig_core::internal::task::{Pool, TaskSet};
use jarvig_core::internal::text::printable;

use super::pools::{MipChain, PoolLayer, TexturePools};
use super::source::{TextureSource, unusable};
use crate::error::Result;
use crate::gpu::{Gpu, Recorder};

/// The limit is low, since each thread may hold a very large image. Rayon's threads are not used, since frames wait for
/// them.
const DECODING_THREADS: usize = 4;
/// A frame stops uploading once it has passed this, so that a level's textures cause no long stall.
const UPLOAD_BYTES_PER_FRAME: usize = 32 << 20;

/// One pool serves every renderer of the process.
static DECODERS: LazyLock<Pool> = LazyLock::new(|| Pool::new("decoding an image", DECODING_THREADS));

enum Texture {
    Loading,
    Ready(PoolLayer),
    /// Every pool was full. It is loaded again when another texture is evicted.
    LeftOut,
    Unusable,
}

#[derive(Default)]
struct Decoded {
    chain: Option<MipChain>,
    warnings: Vec<String>,
}

pub(super) struct TextureCache {
    pub pools: TexturePools,
    textures: HashMap<TextureSource, Texture>,
    /// One for each texture that is loading.
    tasks: TaskSet<TextureSource, Decoded>,
    /// Each warning is logged only once, since a level that has one such texture may have hundreds.
    has_shrunk_one: bool,
    has_left_one_out: bool,
}

impl TextureCache {
    pub fn new(gpu: &Gpu, pool_bytes: usize) -> Result<Self> {
        Ok(Self {
            pools: TexturePools::new(gpu, pool_bytes)?,
            textures: HashMap::default(),
            tasks: TaskSet::new(DECODERS.clone()),
            has_shrunk_one: false,
            has_left_one_out: false,
        })
    }

    /// Starts loading the sources that are new, and evicts every texture that is not among `sources`.
    pub fn keep_only<'a>(&mut self, sources: impl Iterator<Item = &'a TextureSource>) {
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

    /// Decodes a source, or does so again. A texture that it has stays until there is another.
    pub fn load(&mut self, source: TextureSource) {
        if self.placed(&source).is_none() {
            self.textures.insert(source.clone(), Texture::Loading);
        }
        self.tasks.spawn(source.clone(), move || {
            let mut warnings = Vec::new();
            let chain = source.load(&mut warnings);
            Decoded { chain, warnings }
        });
    }

    /// Uploads what has been decoded. Returns whether any texture changed.
    pub fn receive(&mut self, rec: &mut Recorder) -> Result<bool> {
        let mut changed = false;
        let mut uploaded = 0;
        while uploaded < UPLOAD_BYTES_PER_FRAME
            && let Some((source, decoded)) = self.tasks.try_next()
        {
            let Decoded { chain, warnings } = decoded.unwrap_or_else(|error| {
                tracing::error!("{}", unusable(&source.name(), &error.to_string()));
                Decoded::default()
            });
            for warning in warnings {
                tracing::warn!("{warning}");
            }
            let texture = self.textures.get_mut(&source).expect("dropping a texture cancels its task");
            if chain.is_none() && matches!(texture, Texture::Ready(_)) {
                continue;
            }
            if let Texture::Ready(old) = std::mem::replace(texture, Texture::Unusable) {
                self.pools.remove(old);
            }
            changed = true;
            let Some(chain) = chain else { continue };
            uploaded += size_of_val(&*chain.mips[0].texels);
            let placed = self.pools.add(rec, &chain, source.encoding())?;
            *texture = placed.map_or(Texture::LeftOut, Texture::Ready);
            self.warn_if_over_budget(&source, chain.mips[0].width, placed);
        }
        Ok(changed)
    }

    fn warn_if_over_budget(&mut self, source: &TextureSource, side: usize, placed: Option<PoolLayer>) {
        let (has_warned, outcome) = match placed {
            Some(placed) if placed.side() == side => return,
            Some(_) => (&mut self.has_shrunk_one, "are drawn smaller"),
            None => (&mut self.has_left_one_out, "get a stand-in"),
        };
        if !*has_warned {
            *has_warned = true;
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

    pub fn placed(&self, source: &TextureSource) -> Option<PoolLayer> {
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
        let mut cache = TextureCache::new(&gpu, 1 << 20).unwrap();
        let source = TextureSource::Checker(Checker::Near);
        cache.keep_only([&source].into_iter());
        cache.tasks.spawn(source.clone(), || panic!("bad row"));

        let errors = logged_errors(|| {
            while cache.is_loading() {
                cache.receive(&mut rec).unwrap();
                std::thread::yield_now();
            }
        });
        assert!(matches!(&errors[..], [error] if error.ends_with("while decoding an image: bad row")), "{errors:?}");
        cache.keep_only([&source].into_iter());
        assert!(!cache.is_loading() && cache.placed(&source).is_none());
    }
}
