//! Copies that stand in for what Vulkan cannot bind where it is: a slice of a volume as a 2D image, and atomic counters
//! at an offset that is too fine. Each goes back after its draw or dispatch.

use std::ops::Range;

use ash::vk;

use super::Gpu;
use super::blocks::Heap;
use super::images::{Image, ImageKey, ImageSpec};
use crate::backend::{BufferId, Outcome, Region, Target};

pub enum Borrowed {
    Range { copy: BufferId, of: BufferId, range: Range<usize> },
    Slice { copy: ImageKey, of: ImageKey, region: Region },
}

impl Gpu {
    /// Gives a buffer that starts with the range. Asked again for the same, it gives the same.
    pub(super) fn borrow_range(&mut self, of: BufferId, range: Range<usize>) -> Outcome<BufferId> {
        for borrowed in &self.bound.set.borrowed {
            if let Borrowed::Range { copy, of: known, range: known_range } = borrowed
                && (*known, known_range) == (of, &range)
            {
                return Ok(*copy);
            }
        }
        let copy = self.own_buffer(range.len(), Heap::Upload)?;
        self.bound.set.borrowed.push(Borrowed::Range { copy, of, range: range.clone() });
        self.copy_buffer((of, range.start), (copy, 0), range.len())?;
        Ok(copy)
    }

    /// The same for a slice.
    pub(super) fn borrow_slice(&mut self, of: ImageKey, level: u32, slice: u32) -> Outcome<ImageKey> {
        let spec = self.images[of].spec;
        let [width, height, _] = spec.level_size(level);
        let region = Region::whole(level, slice, [width, height, 1]);
        for borrowed in &self.bound.set.borrowed {
            if let &Borrowed::Slice { copy, of: known, region: known_region } = borrowed
                && (known, known_region) == (of, region)
            {
                return Ok(copy);
            }
        }
        let copy =
            self.images.insert(Image::new(ImageSpec { target: Target::D2, size: region.size, levels: 1, ..spec })?);
        self.bound.set.borrowed.push(Borrowed::Slice { copy, of, region });
        self.copy_region((of, region), (copy, Region::whole(0, 0, region.size)), vk::ImageAspectFlags::COLOR)?;
        Ok(copy)
    }

    #[inline]
    pub(super) fn give_back_borrowed(&mut self) -> Outcome {
        while let Some(borrowed) = self.bound.set.borrowed.pop() {
            self.close_pass();
            let outcome = match borrowed {
                Borrowed::Range { copy, of, range } => {
                    let outcome = self.copy_buffer((copy, 0), (of, range.start), range.len());
                    self.destroy_buffer(copy);
                    outcome
                }
                Borrowed::Slice { copy, of, region } => {
                    let whole = Region::whole(0, 0, region.size);
                    let outcome = self.copy_region((copy, whole), (of, region), vk::ImageAspectFlags::COLOR);
                    self.destroy_image(copy);
                    outcome
                }
            };
            outcome?;
        }
        Ok(())
    }
}
