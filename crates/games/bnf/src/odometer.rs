//! All the ways through a series of choices, where each choice decides which ones follow.

/// A walk is repeated, and each time [`Self::choose`] leads it another way.
#[derive(Default)]
pub(crate) struct Odometer {
    wheels: Vec<Wheel>,
    /// How many wheels this walk has read.
    read: usize,
}

struct Wheel {
    at: usize,
    size: usize,
}

impl Odometer {
    /// Which of so many options to take. There is at least one.
    pub fn choose(&mut self, size: usize) -> usize {
        if size == 1 {
            return 0;
        }
        if self.read == self.wheels.len() {
            self.wheels.push(Wheel { at: 0, size });
        }
        self.read += 1;
        self.wheels[self.read - 1].at
    }

    /// Prepares the next walk. Returns whether there is one.
    fn turn(&mut self) -> bool {
        self.read = 0;
        while let Some(Wheel { at, size }) = self.wheels.pop() {
            if at + 1 < size {
                self.wheels.push(Wheel { at: at + 1, size });
                return true;
            }
        }
        false
    }

    /// What every walk finds. One that meets a dead end finds `None`, and is passed over.
    pub fn walks<T, E>(
        mut walk: impl FnMut(&mut Self) -> Result<Option<T>, E>,
    ) -> impl Iterator<Item = Result<T, E>> {
        let (mut odometer, mut is_first) = (Self::default(), true);
        let next =
            move || (std::mem::take(&mut is_first) || odometer.turn()).then(|| walk(&mut odometer));
        std::iter::from_fn(next).filter_map(Result::transpose)
    }
}
