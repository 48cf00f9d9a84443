//! What a shader ten times larger costs.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use crate::measure::{print_ratio, translate};

const FEW_EFFECTS: usize = 100;
/// So that the start of the process hardly counts.
const COPIES: usize = 10;

/// A fragment shader like a pack's: each effect has an option, a dead branch, a helper that nothing calls, and a loop.
fn shader(effects: usize) -> String {
    let mut text = "#version 330\nuniform sampler2D map; uniform float time; out vec4 color;\n".to_owned();
    let mut calls = String::new();
    for number in 0..effects {
        let _ = write!(
            text,
            "#define STRENGTH_{number} 0.{number}5 // [0.0 0.5 1.0]
            #ifdef OLD_{number}
            uniform vec4 old{number};
            #endif
            float spare{number}(float x) {{ return x * x + STRENGTH_{number}; }}
            vec3 effect{number}(vec3 light, vec2 place) {{
                vec3 sum = vec3(0);
                for (int i = 0; i < 4; i++) sum += texture(map, place + vec2(i, {number}) * time).rgb;
                if (dot(sum, light) > STRENGTH_{number}) sum = normalize(sum);
                return mix(light, sum, STRENGTH_{number});
            }}\n"
        );
        let _ = writeln!(calls, "light = effect{number}(light, gl_FragCoord.xy);");
    }
    text + &format!("void main() {{ vec3 light = vec3(1);\n{calls}color = vec4(light, 1); }}\n")
}

fn folder_of_shaders(parent: &Path, effects: usize) -> PathBuf {
    let (folder, text) = (parent.join(effects.to_string()), shader(effects));
    fs::create_dir(&folder).unwrap();
    (0..COPIES).for_each(|copy| fs::write(folder.join(format!("{copy}.frag")), &text).unwrap());
    folder
}

pub fn print() {
    let scratch = tempfile::tempdir().unwrap();
    let folders = [10 * FEW_EFFECTS, FEW_EFFECTS].map(|effects| folder_of_shaders(scratch.path(), effects));
    for target in ["vulkan", "essl"] {
        let [large, small] = folders.each_ref().map(|input| translate(target, input, &input.with_extension(target)));
        print_ratio(&format!("{target}: a shader ten times larger"), large, small);
    }
}
