//! Render passes and framebuffers, each made once.

use std::collections::hash_map::Entry;
use std::io;

use ash::vk::{self, AttachmentLoadOp as LoadOp, ImageLayout};
use borsh::{BorshDeserialize, BorshSerialize};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::images::Image;
use super::objects::{Object, create_framebuffer, create_render_pass};
use super::stream::Stream;
use crate::backend::{MAX_COLORS, Outcome};

/// The place of the depth and stencil attachment, after the colours.
pub const DEPTH_STENCIL: usize = MAX_COLORS;
pub const PLACES: usize = MAX_COLORS + 1;

/// All of a pass that a pipeline depends on.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Shape {
    /// By place; undefined where there is no attachment.
    pub formats: [vk::Format; PLACES],
    pub samples: vk::SampleCountFlags,
}

impl Shape {
    pub fn has(&self, place: usize) -> bool {
        self.formats[place] != vk::Format::UNDEFINED
    }

    /// With the gaps between them.
    pub fn color_count(&self) -> usize {
        (0..MAX_COLORS).rfind(|&place| self.has(place)).map_or(0, |last| last + 1)
    }
}

impl BorshSerialize for Shape {
    fn serialize<W: io::Write>(&self, writer: &mut W) -> io::Result<()> {
        (self.formats.map(vk::Format::as_raw), self.samples.as_raw()).serialize(writer)
    }
}

impl BorshDeserialize for Shape {
    fn deserialize_reader<R: io::Read>(reader: &mut R) -> io::Result<Self> {
        let (formats, samples) = <([i32; PLACES], u32)>::deserialize_reader(reader)?;
        Ok(Self { formats: formats.map(vk::Format::from_raw), samples: vk::SampleCountFlags::from_raw(samples) })
    }
}

/// How a pass starts on one attachment.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Start {
    pub layout: ImageLayout,
    /// For colour or depth, and for stencil.
    pub loads: [LoadOp; 2],
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct FramebufferKey {
    pub shape: Shape,
    /// By place.
    pub views: [vk::ImageView; PLACES],
    /// With the layers.
    pub size: [u32; 3],
}

#[derive(Default)]
pub struct RenderPasses {
    passes: FxHashMap<(Shape, [Start; PLACES]), Object<vk::RenderPass>>,
    framebuffers: FxHashMap<FramebufferKey, Object<vk::Framebuffer>>,
}

/// No layout changes within it, and barriers outside order it, so it needs no dependencies.
fn new_pass(shape: Shape, starts: [Start; PLACES]) -> Outcome<Object<vk::RenderPass>> {
    let unused = vk::AttachmentReference { attachment: vk::ATTACHMENT_UNUSED, layout: ImageLayout::UNDEFINED };
    let (mut attachments, mut references) = (Vec::new(), [unused; PLACES]);
    for place in (0..PLACES).filter(|&place| shape.has(place)) {
        let Start { layout, loads: [load, stencil_load] } = starts[place];
        references[place] = vk::AttachmentReference { attachment: attachments.len() as u32, layout };
        attachments.push(
            vk::AttachmentDescription::default()
                .format(shape.formats[place])
                .samples(shape.samples)
                .load_op(load)
                .stencil_load_op(stencil_load)
                .initial_layout(layout)
                .final_layout(layout),
        );
    }
    let subpass = vk::SubpassDescription::default()
        .color_attachments(&references[..shape.color_count()])
        .depth_stencil_attachment(&references[DEPTH_STENCIL]);
    create_render_pass(&vk::RenderPassCreateInfo::default().attachments(&attachments).subpasses(&[subpass]))
}

/// A pipeline that is built for this serves in every pass of the shape, and outlasts it.
pub fn compatible_pass(shape: Shape) -> Outcome<Object<vk::RenderPass>> {
    let layout = |place| match place {
        DEPTH_STENCIL => ImageLayout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL,
        _ => ImageLayout::COLOR_ATTACHMENT_OPTIMAL,
    };
    new_pass(shape, std::array::from_fn(|place| Start { layout: layout(place), loads: [LoadOp::LOAD; 2] }))
}

impl RenderPasses {
    pub fn pass(&mut self, shape: Shape, starts: [Start; PLACES]) -> Outcome<vk::RenderPass> {
        Ok(match self.passes.entry((shape, starts)) {
            Entry::Occupied(known) => **known.get(),
            Entry::Vacant(room) => **room.insert(new_pass(shape, starts)?),
        })
    }

    /// The pass is any of the key's shape.
    pub fn framebuffer(&mut self, key: FramebufferKey, pass: vk::RenderPass) -> Outcome<vk::Framebuffer> {
        let room = match self.framebuffers.entry(key) {
            Entry::Occupied(known) => return Ok(**known.get()),
            Entry::Vacant(room) => room,
        };
        let views: SmallVec<[_; PLACES]> =
            key.views.into_iter().filter(|&view| view != vk::ImageView::null()).collect();
        let [width, height, layers] = key.size;
        let info = vk::FramebufferCreateInfo::default().render_pass(pass).attachments(&views);
        Ok(**room.insert(create_framebuffer(&info.width(width).height(height).layers(layers))?))
    }

    pub fn forget_framebuffers_of(&mut self, image: &Image, stream: &mut Stream) {
        let attached = image.views.iter().filter(|(key, _)| key.usage != vk::ImageUsageFlags::SAMPLED);
        let views: rustc_hash::FxHashSet<_> = attached.map(|(_, view)| **view).collect();
        if !views.is_empty() {
            let doomed = self.framebuffers.extract_if(|key, _| key.views.iter().any(|view| views.contains(view)));
            doomed.for_each(|(_, framebuffer)| stream.retire(framebuffer));
        }
    }
}
