//! The bounds that the system puts on this process's memory, as `ulimit` sets them.
//!
//! They count what is mapped, used or not. Nothing here allocates, so it serves when memory is out.

use std::fmt;

/// A bound of the system's, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ceiling {
    /// `ulimit -v`
    AddressSpace(usize),
    /// `ulimit -d`
    Data(usize),
}

impl Ceiling {
    /// All that it allows.
    pub fn bytes(self) -> usize {
        let (Self::AddressSpace(bytes) | Self::Data(bytes)) = self;
        bytes
    }
}

impl fmt::Display for Ceiling {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let what = if let Self::Data(_) = self { "data" } else { "address space" };
        write!(f, "the system's limit of {} MiB on {what}", self.bytes() >> 20)
    }
}

/// What is left under a ceiling.
#[derive(Clone, Copy, Debug)]
pub struct Room {
    /// The ceiling.
    pub ceiling: Ceiling,
    /// How much more may be mapped.
    pub bytes: usize,
}

impl Room {
    /// Under the nearest ceiling, if there is any.
    #[cfg(target_os = "linux")]
    pub fn now() -> Option<Self> {
        use std::io::Read;

        use rustix::process::{Resource, getrlimit};

        let bound = |resource| getrlimit(resource).current.map(|bytes| bytes as usize);
        // Each is beside the field of `statm` that it bounds.
        let ceilings = [
            bound(Resource::As).map(|bytes| (Ceiling::AddressSpace(bytes), 0)),
            bound(Resource::Data).map(|bytes| (Ceiling::Data(bytes), 5)),
        ];
        ceilings.iter().flatten().next()?;
        let mut statm = [0; 256];
        let length = std::fs::File::open("/proc/self/statm").ok()?.read(&mut statm).ok()?;
        let statm = str::from_utf8(&statm[..length]).ok()?;
        let room = |(ceiling, field): (Ceiling, usize)| {
            let pages: usize = statm.split(' ').nth(field)?.parse().ok()?;
            let bytes = ceiling.bytes().saturating_sub(pages * rustix::param::page_size());
            Some(Self { ceiling, bytes })
        };
        ceilings.into_iter().flatten().filter_map(room).min_by_key(|room| room.bytes)
    }

    /// Other systems do not say what counts against their ceilings.
    #[cfg(not(target_os = "linux"))]
    pub fn now() -> Option<Self> {
        None
    }
}
