//! Each kind of misuse, on every exported function that it applies to.

use std::collections::BTreeSet;

use glow as gl;
use test_support::process::in_own_process;

use super::arguments::{Arguments, Kind, NEVER_MADE, is_amount, kind_of};
use super::commands::{COMMANDS, Command, call_address, glx_functions};
use super::{drawn_red, fragment_with_red};
use crate::harness::*;

const CORE: &[i32] = &[0x3098, 3, 0x30FB, 3];
const COMPATIBILITY: &[i32] = &[];

/// Commands that are given a new context together. A new one for each would take minutes.
const BATCH: usize = 16;

/// Runs `test` on each command that it `applies` to, in each profile. It returns a complaint, if it has one.
fn sweep(
    profiles: &[&[i32]],
    applies: impl Fn(&Command) -> bool,
    mut test: impl FnMut(&Command, &mut Arguments) -> Option<String>,
) {
    let screen = launcher_screen();
    let (surface, mut complaints) = (screen.pbuffer([4, 4]), String::new());
    let first_seed = std::env::var("MISUSE_SEED").map_or(0, |seed| seed.parse::<u64>().unwrap() << 16);
    let mut commands: Vec<_> = COMMANDS.iter().filter(|command| applies(command)).collect();
    // Each command then meets the state that some others have left.
    fastrand::Rng::with_seed(first_seed).shuffle(&mut commands);
    let batches = profiles.iter().flat_map(|profile| commands.chunks(BATCH).map(move |batch| (profile, batch)));
    for ((profile, batch), seed) in batches.zip(first_seed..) {
        let context = screen.context(Api::Desktop, 0, profile);
        screen.make_current(surface, context);
        let mut arguments = Arguments::new(seed);
        for command in batch {
            complaints.extend(test(command, &mut arguments).map(|said| format!("{}: {said}\n", command.name)));
        }
        screen.make_current(0, 0);
        call!(eglDestroyContext(screen.display, context) -> u32);
    }
    assert!(complaints.is_empty(), "{complaints}");
    with_context(|| {
        draw(&fragment_with_red(11));
        assert_eq!(drawn_red(), 11);
    });
}

fn without_a_log(test: impl FnOnce()) {
    in_own_process(|process| process.env("GLSLATE_LOG", "off"), test);
}

/// The result and the error.
fn attempt(command: &Command, values: &[usize], float: f32) -> (usize, u32) {
    // SAFETY: the pointers are to far more memory than the small amounts beside them ask for.
    (unsafe { command.call(values, float) }, error())
}

fn nothing_happens_with_no_context() {
    let untouched = [0x5A_u8; 4096];
    let mut memory = untouched;
    for command in COMMANDS.iter() {
        for pointer in [0, memory.as_mut_ptr() as usize] {
            let values = command.parameters.iter().map(|parameter| if parameter.is_pointer() { pointer } else { 1 });
            // SAFETY: with no context, GL follows no pointer.
            let result = unsafe { command.call(&Vec::from_iter(values), 1.0) } as u32;
            assert!([0, u32::MAX, gl::WAIT_FAILED].contains(&result), "{} gives {result}", command.name);
            assert!(memory == untouched, "{} writes", command.name);
        }
    }
    for function in glx_functions() {
        // SAFETY: GLX follows no pointer without a display.
        let result = unsafe { function.call(&[], 0.0) } as u32;
        let gives_code =
            ["glXGetConfig", "glXGetFBConfigAttrib", "glXQueryContext", "glXSwapIntervalMESA", "glXSwapIntervalSGI"]
                .contains(&function.name.as_str());
        assert_eq!(result != 0, gives_code, "{}", function.name);
    }
}

/// EGL has an error for a missing display, so every function that takes one must fail.
fn egl_fails_with_no_display() {
    let registry = roxmltree::Document::parse(str::from_utf8(khronos_api::EGL_XML).unwrap()).unwrap();
    let commands = registry.descendants().filter(|node| node.has_tag_name("command"));
    let mut swept = 0;
    for command in commands.filter(|command| command.descendants().any(|node| node.text() == Some("dpy"))) {
        let name = command.descendants().find(|node| node.has_tag_name("name")).unwrap().text().unwrap();
        let Some(address) = Driver::LibGl.export(name) else { continue };
        // SAFETY: EGL checks the display before anything else.
        assert_eq!(unsafe { call_address(address, &[], 0.0) } as u32, 0, "{name}");
        assert_ne!(call!(eglGetError() -> i32), 0x3000, "{name}");
        swept += 1;
    }
    assert!(swept > 25);
}

#[test]
fn no_context_before_the_first_and_after_a_release() {
    in_own_process(
        |process| process,
        || {
            nothing_happens_with_no_context();
            egl_fails_with_no_display();
            with_context(|| {
                draw(&fragment_with_red(9));
                let (surface, context) =
                    (call!(eglGetCurrentSurface(0x3059) -> usize), call!(eglGetCurrentContext() -> usize));
                std::thread::spawn(nothing_happens_with_no_context).join().unwrap();
                launcher_screen().make_current(0, 0);
                nothing_happens_with_no_context();
                launcher_screen().make_current(surface, context);
                assert_eq!(drawn_red(), 9);
            });
        },
    );
}

/// Tries each name in a plausible call with names that are wrong.
fn complain_of_a_name_taken(command: &Command, arguments: &mut Arguments, right: &[usize]) -> Option<String> {
    for (index, parameter) in command.parameters.iter().enumerate() {
        let Some(kind) = kind_of(command, parameter) else { continue };
        let other_kind = match kind {
            Kind::Program if parameter.name != "obj" => Some(arguments.live[&Kind::Shader]),
            Kind::Shader => Some(arguments.live[&Kind::Program]),
            _ => None,
        };
        for name in [NEVER_MADE, arguments.deleted[&kind]].into_iter().chain(other_kind) {
            let mut wrong = right.to_vec();
            wrong[index] = name;
            let (result, error) = attempt(command, &wrong, 1.0);
            let is_refused = if command.name.starts_with("glIs") {
                (result, error) == (0, gl::NO_ERROR)
            } else {
                [gl::INVALID_ENUM, gl::INVALID_VALUE, gl::INVALID_OPERATION].contains(&error)
            };
            if !is_refused {
                return Some(format!("{wrong:x?} gives {result} and the error {error:#x}"));
            }
        }
    }
    None
}

#[test]
fn a_wrong_or_deleted_name_is_an_error() {
    let applies = |command: &Command| {
        let takes_a_name = command.parameters.iter().any(|parameter| kind_of(command, parameter).is_some());
        takes_a_name && !command.name.starts_with("glDelete")
    };
    without_a_log(|| {
        let mut working = BTreeSet::new();
        sweep(&[CORE], applies, |command, arguments| {
            (0..100).find_map(|_| {
                let right = arguments.plausible(command);
                let complaint = complain_of_a_name_taken(command, arguments, &right);
                working.extend((attempt(command, &right, 1.0).1 == gl::NO_ERROR).then(|| command.name.clone()));
                complaint
            })
        });
        println!(
            "{} of {} commands took the right names",
            working.len(),
            COMMANDS.iter().filter(|it| applies(it)).count()
        );
        assert!(working.len() > 100, "the errors may have had other causes");
    });
}

#[test]
fn deleting_twice_does_no_harm() {
    let deletes = |command: &Command| command.name.starts_with("glDelete") && command.name != "glDeleteLists";
    let names = [0, NEVER_MADE as u32, NEVER_MADE as u32];
    without_a_log(|| {
        sweep(&[CORE, COMPATIBILITY], deletes, |command, arguments| {
            let (expected, values) = match kind_of(command, &command.parameters[0]) {
                Some(kind) => (gl::INVALID_VALUE, vec![arguments.deleted[&kind]]),
                None => (gl::NO_ERROR, vec![names.len(), names.as_ptr() as usize]),
            };
            let (_, error) = attempt(command, &values, 0.0);
            (error != expected).then(|| format!("the error is {error:#x}"))
        });
    });
}

/// `GL_OUT_OF_MEMORY` is how a panic shows.
fn complain_of_a_panic(command: &Command, values: &[usize], float: f32) -> Option<String> {
    (attempt(command, values, float).1 == gl::OUT_OF_MEMORY).then(|| format!("{values:x?} and {float} panic"))
}

#[test]
fn a_pointer_to_nothing_may_be_null() {
    let applies = |command: &Command| command.parameters.iter().any(is_amount) && !command.name.starts_with("glGet");
    let with_nulls = |command: &Command, arguments: &mut Arguments| {
        let values = arguments.plausible(command).into_iter().zip(&command.parameters);
        let values =
            values.map(|(value, parameter)| if parameter.is_pointer() || is_amount(parameter) { 0 } else { value });
        complain_of_a_panic(command, &Vec::from_iter(values), 1.0)
    };
    without_a_log(|| {
        sweep(&[COMPATIBILITY], applies, |command, arguments| (0..100).find_map(|_| with_nulls(command, arguments)))
    });
}

/// A plausible call, in which some names are wrong and some numbers extreme.
fn call_wildly(command: &Command, arguments: &mut Arguments) -> Option<String> {
    let extremes = [-1, i32::MIN, i32::MAX, 1 << 16, 33].map(|number: i32| number as usize);
    // Their numbers say how much memory to touch, or how much work to do. Mesa adds those of `gl*Arrayv` unchecked.
    let is_trusting =
        ["Draw", "Dispatch", "PixelStore", "Pixels", "Wait", "Arrayv", "ArrayElement", "EvalMesh", "glMap1", "glMap2"]
            .iter()
            .any(|word| command.name.contains(word));
    let mut values = arguments.plausible(command);
    for (value, parameter) in values.iter_mut().zip(&command.parameters) {
        if parameter.is_pointer() || parameter.ty == "GLDEBUGPROC" || arguments.random.u32(..8) != 0 {
            continue;
        }
        *value = match kind_of(command, parameter) {
            Some(kind) => arguments.pick(&[0, NEVER_MADE, arguments.deleted[&kind]]),
            None if is_trusting && parameter.ty.starts_with("GLuint") => *value,
            None if is_trusting || is_amount(parameter) => usize::MAX,
            None => arguments.pick(&extremes),
        };
    }
    let float = arguments.random.choice([0.0, 1.0, -1.0, 1e30, f32::NAN]).unwrap();
    complain_of_a_panic(command, &values, float)
}

#[test]
fn no_arguments_make_a_command_panic() {
    without_a_log(|| {
        sweep(
            &[CORE, COMPATIBILITY],
            |_| true,
            |command, arguments| (0..300).find_map(|_| call_wildly(command, arguments)),
        );
    });
}
