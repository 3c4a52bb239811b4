//! The textures that a world's materials use, from the request to the pool.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, LazyLock};

use foldhash::{HashMap, HashSet};
use jarvig_core::internal::text::printable;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::pixels::Pixels;
use super::pools::{Placed, Pools};
use super::source::{Source, unusable};
use crate::error::Result;
use crate::gpu::{Gpu, Recorder};

/// Few, because each may hold a very large image. They are not rayon's shared threads, which frames wait for.
const DECODING_THREADS: usize = 4;
/// A frame stops uploading once it has passed this, so that a level's textures cause no long stall.
const UPLOAD_BYTES_PER_FRAME: usize = 32 << 20;

enum Texture {
    /// The decoder holds this weakly, and skips the work once it is gone.
    Loading {
        _wanted: Arc<()>,
    },
    Ready(Placed),
    /// Every pool was full. It is tried again when another texture goes.
    LeftOut,
    Unusable,
}

struct Decoded {
    source: Source,
    mips: Option<Vec<Pixels>>,
    warnings: Vec<String>,
}

pub(super) struct Library {
    pub pools: Pools,
    textures: HashMap<Source, Texture>,
    sender: Sender<Decoded>,
    receiver: Receiver<Decoded>,
    /// Each is warned of once, since a level that has one such texture may have hundreds.
    has_shrunk_one: bool,
    has_left_one_out: bool,
}

fn in_background(job: impl FnOnce() + Send + 'static) {
    static DECODERS: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
        let threads = std::thread::available_parallelism().map_or(1, usize::from).min(DECODING_THREADS);
        ThreadPoolBuilder::new().num_threads(threads).thread_name(|index| format!("textures {index}")).build().ok()
    });
    match &*DECODERS {
        Some(decoders) => decoders.spawn_fifo(job),
        None => job(),
    }
}

impl Library {
    pub fn new(gpu: &Gpu, pool_bytes: usize) -> Result<Self> {
        let (sender, receiver) = channel();
        Ok(Self {
            pools: Pools::new(gpu, pool_bytes)?,
            textures: HashMap::default(),
            sender,
            receiver,
            has_shrunk_one: false,
            has_left_one_out: false,
        })
    }

    /// Starts loading the sources that are new, and drops the textures of all others.
    pub fn keep_only<'a>(&mut self, sources: impl Iterator<Item = &'a Source>) {
        let sources: Vec<_> = sources.collect();
        let wanted: HashSet<_> = sources.iter().copied().collect();
        let mut has_room = false;
        for (_, texture) in self.textures.extract_if(|source, _| !wanted.contains(source)) {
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
        let token = Arc::new(());
        let (wanted, sender) = (Arc::downgrade(&token), self.sender.clone());
        self.textures.insert(source.clone(), Texture::Loading { _wanted: token });
        in_background(move || {
            if wanted.strong_count() > 0 {
                let mut warnings = Vec::new();
                // A decoder that panics on a strange file must not take the editor with it.
                let mips = catch_unwind(AssertUnwindSafe(|| source.load(&mut warnings))).unwrap_or_else(|_| {
                    warnings.push(unusable(&source.name(), "its decoder failed"));
                    None
                });
                // This fails only when the world has ended.
                sender.send(Decoded { source, mips, warnings }).ok();
            }
        });
    }

    /// Uploads what has been decoded. Returns whether any texture changed.
    pub fn receive(&mut self, rec: &mut Recorder) -> Result<bool> {
        let (mut changed, mut uploaded) = (false, 0);
        while uploaded < UPLOAD_BYTES_PER_FRAME
            && let Ok(Decoded { source, mips, warnings }) = self.receiver.try_recv()
        {
            let Some(texture @ Texture::Loading { .. }) = self.textures.get_mut(&source) else { continue };
            warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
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
        self.textures.values().any(|texture| matches!(texture, Texture::Loading { .. }))
    }

    pub fn placed(&self, source: &Source) -> Option<Placed> {
        match self.textures.get(source)? {
            Texture::Ready(placed) => Some(*placed),
            Texture::Loading { .. } | Texture::LeftOut | Texture::Unusable => None,
        }
    }
}
