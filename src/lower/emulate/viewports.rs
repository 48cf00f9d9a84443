//! Viewport arrays. A vertex moves into its viewport's part of the framebuffer, and fragments outside that are discarded.

use spirv::{BuiltIn, StorageClass};

use super::varyings::Added;
use crate::Stage;
use crate::device::Limit;
use crate::emulation::{VIEWPORTS, Viewports};
use crate::glsl::builtins::BuiltinVariable;
use crate::glsl::tree::Storage;
use crate::glsl::types::Type;
use crate::lower::driver_uniform::DriverUniform;
use crate::lower::formula::*;
use crate::lower::{Lowerer, Value};

/// A viewport's elements of the uniform.
#[derive(Clone, Copy)]
enum Element {
    ScaleAndMiddle,
    Corners,
    DepthRange,
}

pub(in crate::lower) const VIEWPORT_VECTORS: u32 = 3 * VIEWPORTS as u32;

impl Lowerer<'_> {
    pub(super) fn begin_viewports(&mut self) {
        if self.plan.viewports.is_none() {
            return;
        }
        if self.stage.feeds_rasterizer {
            self.emulated.viewport = Some(self.added_varying(StorageClass::Output, Added::Viewport, Type::INT));
        } else if self.module.stage == Stage::Fragment {
            self.spend_own(Limit::InputComponents, 1, "the viewport's index");
            self.emulated.viewport = Some(self.added_varying(StorageClass::Input, Added::Viewport, Type::INT));
            self.keep_within_viewport();
        }
    }

    /// `gl_ViewportIndex` as a fragment shader reads it, unless that is the driver's to give.
    pub(in crate::lower) fn emulated_viewport_index(&mut self) -> Option<Term> {
        Some(self.load_global(self.emulated.viewport?, Type::INT))
    }

    /// GL leaves an index that is out of range undefined.
    fn viewport_element(&mut self, index: Term, element: Element) -> Term {
        let position = self.term(clamp(index, 0, VIEWPORTS as i32 - 1) * 3 + element as i32);
        let all = self.driver_uniform(DriverUniform::Viewports);
        let pointer = self.add(naga::Expression::Access { base: all, index: position.0 });
        self.loaded(pointer, Type::VEC4)
    }

    /// The varying that carries `gl_ViewportIndex`, and what the stage has written.
    fn written_viewport_index(&mut self) -> Option<(super::Variable, Term)> {
        let varying = self.emulated.viewport?;
        let written = self.stage.builtin(BuiltinVariable::System(BuiltIn::ViewportIndex), Storage::Out)?;
        let written = self.global_place(written);
        Some((varying, Term(self.load(&written), Type::INT)))
    }

    pub(in crate::lower) fn publish_viewport_index(&mut self) {
        if let Some((varying, index)) = self.written_viewport_index() {
            self.store_global(varying, index);
        }
    }

    /// A position's x and y in the clip space of the whole framebuffer.
    pub(in crate::lower) fn in_viewport(&mut self, [x, y]: [Value; 2], w: Value) -> [Value; 2] {
        let Some((_, index)) = self.written_viewport_index() else { return [x, y] };
        let (place, w) = (self.viewport_element(index, Element::ScaleAndMiddle), Term(w, Type::FLOAT));
        [(x, 0), (y, 1)]
            .map(|(own, axis)| self.term(Term(own, Type::FLOAT) * place.lane(axis) + w * place.lane(axis + 2)).0)
    }

    fn keep_within_viewport(&mut self) {
        let Some(index) = self.emulated_viewport_index() else { return };
        let position = Term(self.load_system(BuiltIn::FragCoord, Type::VEC4), Type::VEC4);
        if let Some(range) = self.own_depth_range() {
            let share = self.emulated_window_depth().unwrap_or_else(|| self.term(position.lane(2)));
            self.set_window_depth(mix(range.lane(0), range.lane(1), share));
        }
        let corners = self.viewport_element(index, Element::Corners);
        for axis in 0..2 {
            let is_before = less(position.lane(axis), corners.lane(axis));
            self.discard_if(either(is_before, at_most(corners.lane(axis + 2), position.lane(axis))));
        }
    }

    /// The near and far depths of a fragment's viewport, and then the least and the greatest, if the driver lacks them.
    pub(super) fn own_depth_range(&mut self) -> Option<Term> {
        self.plan.viewports.filter(|&viewports| viewports == Viewports::OwnDepthRanges)?;
        let index = self.emulated_viewport_index()?;
        Some(self.viewport_element(index, Element::DepthRange))
    }
}
