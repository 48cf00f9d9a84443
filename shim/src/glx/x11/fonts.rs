//! `glXUseXFont`. The X server draws each glyph, and its pixels become a `glBitmap` in a display list.

use std::ffi::{c_int, c_uint};

use x11_dl::xlib::{Display, GC, XChar2b, XCharStruct, XFontStruct, XID, XYPixmap, Xlib};

use super::server::XLIB;
use crate::api::Glyph;
use crate::entry;

/// Draws a font's glyphs into a bitmap on the X server.
struct Canvas<'a> {
    xlib: &'a Xlib,
    display: *mut Display,
    font: *mut XFontStruct,
    pixmap: XID,
    pen: GC,
}

impl<'a> Canvas<'a> {
    /// # Safety
    /// The display is open for as long as the canvas lasts.
    unsafe fn new(xlib: &'a Xlib, display: *mut Display, id: XID) -> Option<Self> {
        // SAFETY: the caller's promise, and the server checks the font.
        unsafe {
            let font = (xlib.XQueryFont)(display, id);
            let XFontStruct { min_bounds: least, max_bounds: most, .. } = *font.as_ref()?;
            let [width, height] =
                size_of_glyph(XCharStruct { lbearing: least.lbearing, ..most }).map(|side| side.max(1));
            let pixmap = (xlib.XCreatePixmap)(display, (xlib.XDefaultRootWindow)(display), width, height, 1);
            let pen = (xlib.XCreateGC)(display, pixmap, 0, std::ptr::null_mut());
            (xlib.XSetFont)(display, pen, id);
            Some(Self { xlib, display, font, pixmap, pen })
        }
    }

    fn glyph(&self, code: u16) -> Option<Glyph> {
        let (&Self { xlib, display, pixmap, pen, .. }, [byte1, byte2]) = (self, code.to_be_bytes());
        let mut letter = XChar2b { byte1, byte2 };
        // SAFETY: the display is open, the objects are this canvas's, and the pixmap has room for every glyph.
        unsafe {
            let mut extents: XCharStruct = std::mem::zeroed();
            (xlib.XTextExtents16)(self.font, &mut letter, 1, &mut 0, &mut 0, &mut 0, &mut extents);
            let size @ [width, height] = size_of_glyph(extents);
            let origin = [-f32::from(extents.lbearing), extents.descent.into()];
            let mut glyph =
                Glyph { size: size.map(c_uint::cast_signed), origin, advance: extents.width.into(), bits: Vec::new() };
            if size.contains(&0) {
                return Some(glyph);
            }
            (xlib.XSetForeground)(display, pen, 0);
            (xlib.XFillRectangle)(display, pixmap, pen, 0, 0, width, height);
            (xlib.XSetForeground)(display, pen, 1);
            (xlib.XDrawString16)(
                display,
                pixmap,
                pen,
                -c_int::from(extents.lbearing),
                extents.ascent.into(),
                &letter,
                1,
            );
            let image = (xlib.XGetImage)(display, pixmap, 0, 0, width, height, 1, XYPixmap).as_mut()?;
            for y in (0..glyph.size[1]).rev() {
                glyph.bits.extend((0..glyph.size[0]).map(|x| (xlib.XGetPixel)(image, x, y) != 0));
            }
            (xlib.XDestroyImage)(image);
            Some(glyph)
        }
    }
}

impl Drop for Canvas<'_> {
    fn drop(&mut self) {
        // SAFETY: the display is open, and the objects are this canvas's.
        unsafe {
            (self.xlib.XFreeGC)(self.display, self.pen);
            (self.xlib.XFreePixmap)(self.display, self.pixmap);
            (self.xlib.XFreeFontInfo)(std::ptr::null_mut(), self.font, 1);
        }
    }
}

fn size_of_glyph(extents: XCharStruct) -> [c_uint; 2] {
    let width = c_int::from(extents.rbearing) - c_int::from(extents.lbearing);
    [width, c_int::from(extents.ascent) + c_int::from(extents.descent)].map(|side| side.max(0).cast_unsigned())
}

/// # Safety
/// The display is open.
pub unsafe fn fill_lists(
    display: *mut Display,
    font: XID,
    first: c_int,
    count: c_int,
    first_list: c_int,
) -> Option<()> {
    // SAFETY: the caller's promise.
    let canvas = unsafe { Canvas::new(XLIB.as_ref()?, display, font)? };
    // No font has codes of more than two bytes.
    let codes = (u16::try_from(first).ok()?..=u16::MAX).take(count.try_into().ok()?);
    for (code, offset) in codes.zip(0..) {
        let (glyph, list) = (canvas.glyph(code)?, first_list.cast_unsigned().wrapping_add(offset));
        entry::dispatch("glXUseXFont", (), |context| context.list_glyph(list, &glyph));
    }
    Some(())
}
