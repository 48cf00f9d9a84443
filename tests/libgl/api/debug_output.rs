//! `KHR_debug`, which the libGL keeps itself. `hosts.rs` runs these again on a host that has no debug output.

use std::cell::RefCell;
use std::ffi::{CStr, c_char, c_void};

use glow as gl;

use crate::harness::*;

const APPLICATION: u32 = gl::DEBUG_SOURCE_APPLICATION;
const MARKER: u32 = gl::DEBUG_TYPE_MARKER;
const HIGH: u32 = gl::DEBUG_SEVERITY_HIGH;
const ANY: u32 = gl::DONT_CARE;

#[derive(Clone, Debug, PartialEq)]
struct Message {
    source: u32,
    kind: u32,
    id: u32,
    severity: u32,
    text: String,
}

fn marker(id: u32) -> Message {
    Message { source: APPLICATION, kind: MARKER, id, severity: HIGH, text: format!("marker {id}") }
}

fn insert(Message { source, kind, id, severity, text }: &Message) {
    call!(glDebugMessageInsert(*source, *kind, *id, *severity, text.len() as i32, text.as_ptr()));
}

fn control([source, kind, severity]: [u32; 3], ids: &[u32], enabled: bool) {
    call!(glDebugMessageControl(source, kind, severity, ids.len() as i32, ids.as_ptr(), u8::from(enabled)));
}

fn push_group(id: u32) {
    call!(glPushDebugGroup(APPLICATION, id, -1, c"shadows".as_ptr()));
}

fn next_logged() -> Option<Message> {
    let [mut source, mut kind, mut id, mut severity] = [0; 4];
    let (mut length, mut text) = (0i32, [0xFFu8; 200]);
    let count = call!(glGetDebugMessageLog(
        1, 200, &raw mut source, &raw mut kind, &raw mut id, &raw mut severity, &raw mut length, text.as_mut_ptr()
    ) -> u32);
    if count == 0 {
        return None;
    }
    let text = CStr::from_bytes_with_nul(&text[..length as usize]).unwrap().to_str().unwrap().to_owned();
    Some(Message { source, kind, id, severity, text })
}

fn take_log() -> Vec<Message> {
    std::iter::from_fn(next_logged).collect()
}

/// Inserts the messages into an empty log, and gives the IDs of those that reach it.
fn ids_that_pass(messages: &[Message]) -> Vec<u32> {
    take_log();
    messages.iter().for_each(insert);
    take_log().iter().map(|message| message.id).collect()
}

fn with_debug_output(test: impl FnOnce()) {
    with_context(|| {
        call!(glEnable(gl::DEBUG_OUTPUT));
        test();
    });
}

#[test]
fn nothing_is_logged_until_the_output_is_on() {
    with_context(|| {
        insert(&marker(1));
        call!(glEnable(gl::DEBUG_OUTPUT));
        insert(&marker(2));
        assert_eq!(take_log(), [marker(2)]);
    });
}

#[test]
fn an_error_is_logged_with_its_command() {
    with_debug_output(|| {
        call!(glLineWidth(-1f32));
        assert_eq!(error(), gl::INVALID_VALUE);
        let expected = Message {
            source: gl::DEBUG_SOURCE_API,
            kind: gl::DEBUG_TYPE_ERROR,
            id: gl::INVALID_VALUE,
            severity: HIGH,
            text: "GL_INVALID_VALUE in glLineWidth".to_owned(),
        };
        assert_eq!(take_log(), [expected]);
    });
}

#[test]
fn a_full_log_keeps_its_oldest_messages() {
    with_debug_output(|| {
        let room = integer(gl::MAX_DEBUG_LOGGED_MESSAGES);
        let messages: Vec<_> = (0..room as u32 + 2).map(marker).collect();
        messages.iter().for_each(insert);
        assert_eq!(integer(gl::DEBUG_LOGGED_MESSAGES), room);
        assert_eq!(take_log(), messages[..room as usize]);
        assert_eq!(integer(gl::DEBUG_NEXT_LOGGED_MESSAGE_LENGTH), 0);
    });
}

#[test]
fn a_message_that_does_not_fit_stays_in_the_log() {
    with_debug_output(|| {
        [1, 2, 3].map(marker).iter().for_each(insert);
        assert_eq!(integer(gl::DEBUG_NEXT_LOGGED_MESSAGE_LENGTH), 9);
        // One byte short of room for all three.
        let mut texts = [b'#'; 26];
        let count = call!(glGetDebugMessageLog(3, 26, NULL, NULL, NULL, NULL, NULL, texts.as_mut_ptr()) -> u32);
        assert_eq!((count, &texts), (2, b"marker 1\0marker 2\0########"));
        assert_eq!(take_log(), [marker(3)]);
    });
}

#[test]
fn a_callback_takes_the_place_of_the_log() {
    type Heard = RefCell<Vec<(Message, i32)>>;
    extern "C" fn hear(source: u32, kind: u32, id: u32, severity: u32, length: i32, text: *const c_char, to: &Heard) {
        // SAFETY: GL gives a callback a C string.
        let text = unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned();
        to.borrow_mut().push((Message { source, kind, id, severity, text }, length));
    }
    with_debug_output(|| {
        let heard = Heard::default();
        call!(glDebugMessageCallback(hear as *const c_void, &raw const heard));
        let mut argument = NULL;
        call!(glGetPointerv(gl::DEBUG_CALLBACK_USER_PARAM, &raw mut argument));
        assert_eq!(argument, (&raw const heard).cast());

        insert(&marker(1));
        call!(glDebugMessageCallback(NULL, NULL));
        insert(&marker(2));
        assert_eq!(heard.into_inner(), [(marker(1), 8)]);
        assert_eq!(take_log(), [marker(2)]);
    });
}

#[test]
fn the_last_control_that_matches_decides() {
    with_debug_output(|| {
        let messages = [
            marker(1),
            Message { severity: gl::DEBUG_SEVERITY_LOW, ..marker(2) },
            Message { kind: gl::DEBUG_TYPE_OTHER, ..marker(3) },
            Message { source: gl::DEBUG_SOURCE_THIRD_PARTY, ..marker(4) },
        ];
        assert_eq!(ids_that_pass(&messages), [1, 3, 4], "low severity starts off");
        control([ANY; 3], &[], true);
        assert_eq!(ids_that_pass(&messages), [1, 2, 3, 4]);
        control([APPLICATION, ANY, HIGH], &[], false);
        assert_eq!(ids_that_pass(&messages), [2, 4]);
        control([APPLICATION, MARKER, ANY], &[1, 3], true);
        assert_eq!(ids_that_pass(&messages), [1, 2, 4], "an ID counts only within its source and type");
        control([ANY, MARKER, ANY], &[], false);
        assert_eq!(ids_that_pass(&messages), []);
    });
}

#[test]
fn a_group_is_announced_at_both_ends() {
    with_debug_output(|| {
        push_group(7);
        assert_eq!(integer(gl::DEBUG_GROUP_STACK_DEPTH), 2);
        call!(glPopDebugGroup());
        let announcement =
            |kind| Message { kind, severity: gl::DEBUG_SEVERITY_NOTIFICATION, text: "shadows".to_owned(), ..marker(7) };
        assert_eq!(take_log(), [gl::DEBUG_TYPE_PUSH_GROUP, gl::DEBUG_TYPE_POP_GROUP].map(announcement));
    });
}

#[test]
fn a_group_inherits_the_controls_and_its_own_end_with_it() {
    with_debug_output(|| {
        let messages = [1, 2, 3].map(marker);
        control([APPLICATION, MARKER, ANY], &[1], false);
        push_group(7);
        control([APPLICATION, MARKER, ANY], &[2], false);
        assert_eq!(ids_that_pass(&messages), [3]);
        call!(glPopDebugGroup());
        assert_eq!(ids_that_pass(&messages), [2, 3]);
    });
}

#[test]
fn the_stack_of_groups_has_two_ends() {
    with_context(|| {
        call!(glPopDebugGroup());
        assert_eq!((error(), integer(gl::DEBUG_GROUP_STACK_DEPTH)), (gl::STACK_UNDERFLOW, 1));
        let most = integer(gl::MAX_DEBUG_GROUP_STACK_DEPTH);
        (1..most as u32).for_each(push_group);
        assert_eq!(error(), gl::NO_ERROR);
        push_group(0);
        assert_eq!((error(), integer(gl::DEBUG_GROUP_STACK_DEPTH)), (gl::STACK_OVERFLOW, most));
    });
}

#[test]
fn bad_messages_and_controls_are_refused() {
    with_debug_output(|| {
        insert(&Message { source: gl::DEBUG_SOURCE_API, ..marker(1) });
        assert_eq!(error(), gl::INVALID_ENUM);
        insert(&Message { severity: ANY, ..marker(1) });
        assert_eq!(error(), gl::INVALID_ENUM);
        insert(&Message { text: "x".repeat(integer(gl::MAX_DEBUG_MESSAGE_LENGTH) as usize), ..marker(1) });
        assert_eq!(error(), gl::INVALID_VALUE);
        assert_eq!(Vec::from_iter(take_log().iter().map(|message| message.kind)), [gl::DEBUG_TYPE_ERROR; 3]);

        for selection in [[ANY, MARKER, ANY], [APPLICATION, ANY, ANY], [APPLICATION, MARKER, HIGH]] {
            control(selection, &[1], false);
            assert_eq!(error(), gl::INVALID_OPERATION);
        }
        assert_eq!(ids_that_pass(&[marker(1)]), [1]);
    });
}

fn set_label(kind: u32, name: u32, text: &str) {
    call!(glObjectLabel(kind, name, text.len() as i32, text.as_ptr()));
}

fn label(kind: u32, name: u32) -> String {
    let (mut length, mut text) = (0i32, [0u8; 100]);
    call!(glGetObjectLabel(kind, name, 100, &raw mut length, text.as_mut_ptr()));
    String::from_utf8(text[..length as usize].to_vec()).unwrap()
}

/// One object of each kind that GL 3.3 has. A generated name has no object until it is bound.
fn one_of_each() -> [(u32, u32); 9] {
    let [buffer, texture] = [generate!(glGenBuffers), generate!(glGenTextures)];
    call!(glBindBuffer(gl::ARRAY_BUFFER, buffer));
    call!(glBindTexture(gl::TEXTURE_2D, texture));
    let [framebuffer, renderbuffer] = [generate!(glGenFramebuffers), generate!(glGenRenderbuffers)];
    call!(glBindFramebuffer(gl::FRAMEBUFFER, framebuffer));
    call!(glBindRenderbuffer(gl::RENDERBUFFER, renderbuffer));
    let array = generate!(glGenVertexArrays);
    call!(glBindVertexArray(array));
    let query = generate!(glGenQueries);
    call!(glBeginQuery(gl::ANY_SAMPLES_PASSED, query));
    call!(glEndQuery(gl::ANY_SAMPLES_PASSED));
    [
        (gl::BUFFER, buffer),
        (gl::TEXTURE, texture),
        (gl::FRAMEBUFFER, framebuffer),
        (gl::RENDERBUFFER, renderbuffer),
        (gl::VERTEX_ARRAY, array),
        (gl::QUERY, query),
        (gl::SAMPLER, generate!(glGenSamplers)),
        (gl::SHADER, call!(glCreateShader(gl::VERTEX_SHADER) -> u32)),
        (gl::PROGRAM, call!(glCreateProgram() -> u32)),
    ]
}

#[test]
fn each_kind_of_object_keeps_its_own_label() {
    with_context(|| {
        let objects = one_of_each();
        for (kind, name) in objects {
            assert_eq!(label(kind, name), "");
            set_label(kind, name, &format!("a {kind:#x}"));
        }
        for (kind, name) in objects {
            assert_eq!(label(kind, name), format!("a {kind:#x}"));
            call!(glObjectLabel(kind, name, 0, NULL));
            assert_eq!((label(kind, name).as_str(), error()), ("", gl::NO_ERROR));
            set_label(kind, name + 100, "nothing");
            assert_eq!(error(), gl::INVALID_VALUE, "{kind:#x}");
        }
    });
}

#[test]
fn a_label_is_cut_to_the_room_that_is_given() {
    with_context(|| {
        let sync = call!(glFenceSync(gl::SYNC_GPU_COMMANDS_COMPLETE, 0) -> usize);
        call!(glObjectPtrLabel(sync, -1, c"frame 12".as_ptr()));
        let (mut length, mut text) = (0, [b'#'; 7]);
        call!(glGetObjectPtrLabel(sync, 6, &raw mut length, text.as_mut_ptr()));
        assert_eq!((length, &text), (5, b"frame\0#"));
        call!(glGetObjectPtrLabel(sync, 0, &raw mut length, NULL));
        assert_eq!(length, 8);
    });
}

#[test]
fn a_label_outlasts_a_bad_one_and_goes_with_its_object() {
    with_context(|| {
        let name = generate!(glGenBuffers);
        call!(glBindBuffer(gl::ARRAY_BUFFER, name));
        set_label(gl::BUFFER, name, "chunks");
        set_label(gl::BUFFER, name, &"x".repeat(integer(gl::MAX_LABEL_LENGTH) as usize));
        assert_eq!(error(), gl::INVALID_VALUE);
        set_label(gl::ARRAY_BUFFER, name, "not a kind");
        assert_eq!(error(), gl::INVALID_ENUM);
        assert_eq!(label(gl::BUFFER, name), "chunks");

        call!(glDeleteBuffers(1, &name));
        // The compatibility profile lets a deleted name be bound again, for a new object.
        call!(glBindBuffer(gl::ARRAY_BUFFER, name));
        assert_eq!(label(gl::BUFFER, name), "");
    });
}
