//! Whether the device's derivatives are fine, as emulated quad operations need. GLES does not tell, so a draw finds out.

use std::sync::OnceLock;

use glslate::Stage;

use super::Own;
use crate::backend::{Bindings, Draw, QueryKind, Topology, VertexInput};
use crate::emulate::Renderer;
use crate::emulate::image::PassKey;
use crate::error::{Logged, Result};

/// A fragment passes if it has got the derivative of another row or column.
const COARSE_FRAGMENTS: &str = "#version 330
void main() {
    vec2 place = floor(gl_FragCoord.xy);
    float product = place.x * place.y;
    if (abs(vec2(dFdy(product), dFdx(product))) == place) discard;
}";

pub(super) const SOURCES: [(Stage, &str); 2] =
    [(Stage::Vertex, PassKey::VERTEX_SOURCE), (Stage::Fragment, COARSE_FRAGMENTS)];

static ARE_FINE: OnceLock<bool> = OnceLock::new();

impl Renderer {
    pub(super) fn require_fine_derivatives(&mut self) -> Logged<()> {
        let are_fine = match ARE_FINE.get() {
            Some(&known) => known,
            None => {
                let measured = self.apart_from_queries(Self::measure_derivatives);
                let measured = measured.map_err(|_| "error: the device's derivatives cannot be measured\n")?;
                *ARE_FINE.get_or_init(|| measured)
            }
        };
        if !are_fine {
            return Err(
                "error: fragment shader: quad operations need fine derivatives, and the device's are coarse\n".into()
            );
        }
        Ok(())
    }

    fn measure_derivatives(&mut self) -> Result<bool> {
        let program = self.own_program(Own::Derivatives)?;
        let query = self.backend.begin_query(QueryKind::Occlusion);
        let triangle = (Topology::Triangles, Draw::once(0, 3));
        let drawn = self.draw_unseen(&program, &Bindings::default(), &VertexInput::default(), triangle, 2);
        self.backend.end_query(query);
        let coarse_fragments = self.backend.query_result(query, true);
        self.backend.destroy(query.into());
        drawn.map(|()| coarse_fragments == Some(0))
    }
}
