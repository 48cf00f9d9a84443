//! Random programs, which mix control flow, side effects and aliasing in ways that nobody writes by hand.
//!
//! Every program is well defined. Arithmetic is unsigned or on small whole floats, indices are masked and loops are
//! counted. Within one full expression, nothing that is written is otherwise read: each `c0` to `c3` appears at most
//! once, and only `tick` touches `trace`, which thereby records what was evaluated and in what order.

use fastrand::Rng;

use crate::harness::compute;

const FUNCTIONS: usize = 3;

const PRELUDE: &str = "
    struct S { uint n; uvec2 p; uint k[2]; };
    const uint table[4] = uint[](7u, 1u, 90001u, 4u);
    uint trace = 1u, g = uint(three);
    uint tick(uint x) { trace = trace * 31u + x; return x ^ 5u; }
    uint bump(inout uint x, uint by) { x += by; return x >> 1; }
    S make(uint x) { return S(x, uvec2(x + 1u, x * 3u), uint[2](x ^ 9u, 2u)); }\n";

const STATE: &str = "uint a = x, b = x * 7u + 1u, c0 = 1u, c1 = x, c2 = 5u, c3 = y; uvec4 v = uvec4(x, y, 3u, 4u);
    uint list[4] = uint[](y, 2u, x, 8u); S s = make(y); mat2 m = mat2(1, 2, 3, x & 3u);\n";

const DIGEST: &str =
    "a + b * 3u + c0 * 5u + c1 * 7u + c2 * 11u + c3 * 13u + v.x + v.y * 17u + v.z * 19u + v.w * 23u + list[0]
    + list[1] * 29u + list[2] * 37u + list[3] * 41u + s.n + s.p.x * 43u + s.p.y * 47u + s.k[0] * 53u + s.k[1] * 59u
    + uint(dot(vec4(m), vec4(1, 8, 64, 512)))";

struct Generator {
    random: Rng,
    /// The counters that the full expression at hand has not used.
    counters: Vec<&'static str>,
    /// How many functions are defined so far.
    callable: usize,
    loops: u32,
    names: u32,
}

impl Generator {
    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.random.usize(..choices.len())]
    }

    /// Fills a template's `$u`, `$b` and `$v` with a `uint`, a `bool` and a `uvec2`, and `$c` with a fresh counter.
    fn fill(&mut self, template: &str, depth: u32) -> String {
        let mut pieces = template.split('$');
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            text += &match &piece[..1] {
                "u" => self.number(depth),
                "b" => self.condition(depth),
                "v" => self.pair(depth),
                _ => self.counters.pop().expect("a template takes a counter only if there is one").to_owned(),
            };
            text += &piece[1..];
        }
        text
    }

    fn choose(&mut self, leaves: &[&str], branches: &[&str], depth: u32) -> String {
        let template = if depth == 0 || self.random.u32(..6) == 0 { self.pick(leaves) } else { self.pick(branches) };
        self.fill(template, depth.saturating_sub(1))
    }

    fn number(&mut self, depth: u32) -> String {
        if !self.counters.is_empty() && self.random.u32(..7) == 0 {
            return self.choose(
                &["($c++)", "(--$c)", "$c"],
                &["($c += $u)", "($c = $u)", "bump($c, $u)", "($c--)"],
                depth,
            );
        }
        let leaves = ["a", "b", "g", "v.z", "s.n", "list[2]", "3u", "0xFFFFFFF0u", "uint(two)", "s.p.y"];
        let branches = [
            "($u + $u)",
            "($u - $u)",
            "($u * $u)",
            "($u ^ $u)",
            "($u / ($u | 1u))",
            "($u % ($u | 1u))",
            "($u >> ($u & 7u))",
            "uint(int($u) >> 3)",
            "(-$u)",
            "tick($u)",
            "tick($u)",
            "($b ? $u : $u)",
            "(tick($u), $u)",
            "uint($b)",
            "min($u, $u)",
            "list[$u & 3u]",
            "table[$u & 3u]",
            "v.wzx[$u % 3u]",
            "$v.y",
            "$v[$u & 1u]",
            "make($u).k[$u & 1u]",
            "($b ? s : make($u)).p.x",
            "uint((m * vec2($v & 3u))[$u & 1u])",
        ];
        self.choose(&leaves, &branches, depth)
    }

    fn condition(&mut self, depth: u32) -> String {
        let branches = [
            "($u < $u)",
            "(($u & 1u) == 0u)",
            "(int($u) >= int($u))",
            "($b && $b)",
            "($b || $b)",
            "($b ^^ $b)",
            "(!$b)",
            "($v != $v)",
            "any(lessThan($v, $v))",
            "(s == make($u))",
        ];
        self.choose(&["yes", "no", "true", "false", "(a > b)"], &branches, depth)
    }

    fn pair(&mut self, depth: u32) -> String {
        let branches =
            ["uvec2($u, $u)", "uvec2($u)", "($v + $v)", "($v * $u)", "$v.yx", "($b ? $v : $v)", "uvec4($u, $v, $u).zw"];
        self.choose(&["v.xy", "v.wy", "s.p", "uvec2(1u, 6u)"], &branches, depth)
    }

    /// One or more full expressions, which together use each counter at most once.
    fn expressions(&mut self, template: &str) -> String {
        self.counters = vec!["c0", "c1", "c2", "c3"];
        self.random.shuffle(&mut self.counters);
        self.fill(template, 3)
    }

    fn simple_statement(&mut self) -> String {
        // An index is computed in a statement of its own: GLSL leaves open which side of `=` comes first.
        let target =
            self.pick(&["a", "b", "g", "v.y", "v[i & 3u]", "v.zx[i & 1u]", "list[i & 3u]", "s.k[i & 1u]", "s.p.x"]);
        let pair = self.pick(&["v.zx", "v.yw", "s.p", "s.p.yx", "v.wzy.xz"]);
        let operator = self.pick(&["=", "=", "+=", "^=", "*="]);
        let action = match self.random.u32(..10) {
            0..3 => format!("{target} {operator} $u;"),
            3 => format!("{pair} {operator} $v;"),
            4 => format!("list[tick(i) & 3u] {operator} a; {target}++;"),
            5 => self
                .pick(&[
                    "s = $b ? make($u) : s;",
                    "v = v.yzwx;",
                    "v.xy = v.yx;",
                    "list = uint[](list[3], $u, list[0], a);",
                ])
                .to_owned(),
            6 => self
                .pick(&["m[i & 1u] = vec2($v & 7u);", "m = transpose(m);", "m[1][i & 1u] = float($u & 7u);"])
                .to_owned(),
            7 => "{ uint old = a; a = $u; b += old; }".to_owned(),
            _ if self.callable == 0 => "tick($u);".to_owned(),
            _ => {
                let (callee, inout) =
                    (self.random.usize(..self.callable), self.pick(&["a", "g", "list[i & 3u]", "s.n"]));
                format!("uint given = $u; uint result = f{callee}(given + {inout}, {inout}, {pair}); b ^= result;")
            }
        };
        format!("{{ uint i = {}; {} }}\n", self.expressions("$u"), self.expressions(&action))
    }

    fn block(&mut self, depth: u32) -> String {
        (0..self.random.u32(1..4)).map(|_| self.statement(depth)).collect()
    }

    fn loop_body(&mut self, depth: u32) -> String {
        self.loops += 1;
        let body = self.block(depth);
        self.loops -= 1;
        body
    }

    fn statement(&mut self, depth: u32) -> String {
        let Some(inner) = depth.checked_sub(1) else { return self.simple_statement() };
        self.names += 1;
        let (n, test) = (format!("n{}", self.names), self.expressions("$b"));
        match self.random.u32(..11) {
            0 => format!("if ({test}) {{ {} }}\n", self.block(inner)),
            1 => format!("if ({test}) {{ {} }} else {{ {} }}\n", self.block(inner), self.block(inner)),
            2 => format!(
                "for (int {n} = 0; {n} < two; {n}++, {}) {{ {} }}\n",
                self.expressions("b += $u"),
                self.loop_body(inner)
            ),
            3 => format!("int {n} = 0; while ({n}++ < 3 && {test}) {{ {} }}\n", self.loop_body(inner)),
            4 => format!("int {n} = 0; do {{ {} }} while (++{n} < 3 && {test});\n", self.loop_body(inner)),
            5 => self.switch(inner),
            6 if self.loops > 0 => format!("if ({test}) {};\n", self.pick(&["break", "continue"])),
            7 if self.random.bool() => format!("if ({test} && a < b) return {DIGEST};\n"),
            _ => self.simple_statement(),
        }
    }

    fn switch(&mut self, depth: u32) -> String {
        let mut labels = ["case 0u", "case 1u", "case 2u", "default"];
        self.random.shuffle(&mut labels);
        let mut text = format!("switch ({} & 3u) {{\n", self.expressions("$u"));
        for label in labels {
            let body = if self.random.u32(..3) == 0 { String::new() } else { self.statement(depth) };
            text += &format!(
                "{label}: {} {}\n",
                if body.is_empty() { body } else { format!("{{ {body} }}") },
                self.pick(&["break;", ""])
            );
        }
        text + "break; }\n"
    }
}

fn check_program(seed: u64) {
    let mut generator =
        Generator { random: Rng::with_seed(seed), counters: Vec::new(), callable: 0, loops: 0, names: 0 };
    let mut declarations = format!("// Seed {seed}\n{PRELUDE}");
    for index in 0..FUNCTIONS {
        let body = generator.block(2);
        declarations += &format!(
            "uint f{index}(uint x, inout uint y, out uvec2 z) {{\n{STATE} z = v.yx; y++;\n{body} y += a; z ^= s.p; return {DIGEST}; }}\n"
        );
        generator.callable += 1;
    }
    let calls =
        (0..FUNCTIONS).map(|index| format!("put(f{index}(y + uint(three), y, z)); put(uvec4(y, z, g)); put(trace);\n"));
    println!("seed {seed}");
    compute(&declarations, &format!("uint y = uint(one); uvec2 z;\n{}", calls.collect::<String>())).check();
}

/// `GENERATED_SEEDS=FIRST..END` runs others.
#[test]
fn random_programs_agree() {
    let seeds = std::env::var("GENERATED_SEEDS").unwrap_or_else(|_| "0..25".to_owned());
    let (first, end) = seeds.split_once("..").expect("GENERATED_SEEDS is FIRST..END");
    let [first, end] = [first, end].map(|bound| bound.parse().expect("a seed is a number"));
    (first..end).for_each(check_program);
}
