//! A geometry shader's vertex streams. Few devices have more than one, so a program is linked once for each.

use super::Linker;
use crate::limits;
use crate::reflect::Primitive;

impl Linker<'_> {
    /// Follows the plans of the last stage's captures.
    pub(super) fn settle_streams(&mut self, index: usize) {
        let stage = &mut self.stages[index];
        let emitted = stage.module.layout.streams;
        if emitted > 1 && stage.module.layout.output != Some(Primitive::Points) {
            self.report.error(None, "a geometry shader that uses a stream other than 0 must make points");
        }

        let mut by_buffer = [None; limits::CAPTURE_BUFFERS as usize];
        for plan in &stage.captures {
            let stream = stage.module.globals[plan.global].layout.stream.unwrap_or(0);
            if *by_buffer[plan.buffer as usize].get_or_insert(stream) != stream {
                let message = format_args!("transform feedback buffer {} is given two streams", plan.buffer);
                return self.report.error(None, message);
            }
        }
        let stream_of = |buffer: u32| by_buffer[buffer as usize].unwrap_or(0);
        let reflection = &mut self.reflection;
        reflection.captures.iter_mut().for_each(|capture| capture.stream = stream_of(capture.buffer));
        let is_used = |&stream: &u32| emitted >> stream & 1 == 1 || by_buffer.contains(&Some(stream));
        reflection.other_streams = (1..limits::VERTEX_STREAMS).filter(is_used).collect();

        let Some(kept) = self.options.stream else { return };
        stage.captures.retain(|plan| stream_of(plan.buffer) == kept);
        reflection.captures.retain(|capture| capture.stream == kept && !stage.captures.is_empty());
        for (stride, buffer) in reflection.capture_strides.iter_mut().zip(0..) {
            if stream_of(buffer) != kept {
                *stride = 0;
            }
        }
    }
}
