//! The bytes that a writer appends to.
//!
//! A `Vec` checks its capacity and stores its length for every few bytes. This keeps initialised bytes past its end,
//! so a whole line can be put there with one check. Bytes past the end mean nothing, so a copy may run over.

/// How many bytes [`Buffer::room`] lends.
pub(super) const ROOM: usize = 96;

#[derive(Default)]
pub(super) struct Buffer {
    bytes: Vec<u8>,
    len: usize,
}

impl Buffer {
    pub fn as_slice(&self) -> &[u8] {
        &self.bytes[..self.len]
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.len = 0;
    }

    pub fn into_vec(mut self) -> Vec<u8> {
        self.bytes.truncate(self.len);
        self.bytes.shrink_to_fit();
        self.bytes
    }

    /// Lends `fill` the bytes after the end, and keeps as many of them as it returns.
    #[inline(always)]
    pub fn room(&mut self, fill: impl FnOnce(&mut [u8; ROOM]) -> usize) {
        let len = self.len;
        let room = match self.bytes.get_mut(len..).and_then(<[u8]>::first_chunk_mut) {
            Some(room) => room,
            None => self.grow(),
        };
        self.len = len + fill(room);
    }

    #[inline(always)]
    pub fn push(&mut self, byte: u8) {
        self.room(|room| put(room, 0, &[byte]));
    }

    #[inline(always)]
    pub fn extend(&mut self, bytes: &[u8]) {
        if bytes.len() <= ROOM { self.room(|room| put(room, 0, bytes)) } else { self.extend_far(bytes) }
    }

    #[inline(never)]
    fn extend_far(&mut self, bytes: &[u8]) {
        self.bytes.truncate(self.len);
        self.bytes.extend_from_slice(bytes);
        self.len = self.bytes.len();
    }

    #[cold]
    fn grow(&mut self) -> &mut [u8; ROOM] {
        self.bytes.resize(self.len + ROOM + self.len.min(4096), 0);
        self.bytes[self.len..].first_chunk_mut().expect("there is room now")
    }
}

/// Copies `bytes` to this offset, and returns the offset after them.
#[inline(always)]
pub(super) fn put(room: &mut [u8; ROOM], at: usize, bytes: &[u8]) -> usize {
    let end = at + bytes.len();
    let target = &mut room[at..end];
    // Two copies of a fixed length, which may overlap, cost less than the call that copies any length.
    if !(copy_ends::<8>(target, bytes) || copy_ends::<4>(target, bytes)) {
        target.copy_from_slice(bytes);
    }
    end
}

/// Copies the first and the last `N` bytes, if those are all of them.
#[inline(always)]
fn copy_ends<const N: usize>(target: &mut [u8], bytes: &[u8]) -> bool {
    let fits = (N..=2 * N).contains(&bytes.len());
    if fits {
        let last = bytes.len() - N;
        target[..N].copy_from_slice(&bytes[..N]);
        target[last..last + N].copy_from_slice(&bytes[last..]);
    }
    fits
}
