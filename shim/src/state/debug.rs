//! Debug output: which messages are wanted, and where they go.

use std::collections::VecDeque;

use crate::gl::{gl_enums, types::*};

/// With the final zero.
pub const MOST_MESSAGE_BYTES: usize = 4096;
pub const MOST_LABEL_BYTES: usize = 256;
pub const MOST_LOGGED: usize = 64;
/// With the default group.
pub const MOST_GROUPS: usize = 64;

gl_enums! {
    Source {
        Api = DEBUG_SOURCE_API,
        WindowSystem = DEBUG_SOURCE_WINDOW_SYSTEM,
        ShaderCompiler = DEBUG_SOURCE_SHADER_COMPILER,
        ThirdParty = DEBUG_SOURCE_THIRD_PARTY,
        Application = DEBUG_SOURCE_APPLICATION,
        Other = DEBUG_SOURCE_OTHER,
    }

    Kind {
        Error = DEBUG_TYPE_ERROR,
        Deprecated = DEBUG_TYPE_DEPRECATED_BEHAVIOR,
        Undefined = DEBUG_TYPE_UNDEFINED_BEHAVIOR,
        Portability = DEBUG_TYPE_PORTABILITY,
        Performance = DEBUG_TYPE_PERFORMANCE,
        Other = DEBUG_TYPE_OTHER,
        Marker = DEBUG_TYPE_MARKER,
        PushGroup = DEBUG_TYPE_PUSH_GROUP,
        PopGroup = DEBUG_TYPE_POP_GROUP,
    }

    Severity {
        High = DEBUG_SEVERITY_HIGH,
        Medium = DEBUG_SEVERITY_MEDIUM,
        Low = DEBUG_SEVERITY_LOW,
        Notification = DEBUG_SEVERITY_NOTIFICATION,
    }
}

#[derive(Clone)]
pub struct Message {
    pub source: Source,
    pub kind: Kind,
    pub id: GLuint,
    pub severity: Severity,
    pub text: Vec<u8>,
}

/// Which messages a `glDebugMessageControl` is about. What is none matches all.
#[derive(Clone, Copy, PartialEq)]
pub struct Selection {
    pub source: Option<Source>,
    pub kind: Option<Kind>,
    pub id: Option<GLuint>,
    pub severity: Option<Severity>,
}

impl Selection {
    fn matches(self, message: &Message) -> bool {
        self.source.is_none_or(|source| source == message.source)
            && self.kind.is_none_or(|kind| kind == message.kind)
            && self.id.is_none_or(|id| id == message.id)
            && self.severity.is_none_or(|severity| severity == message.severity)
    }
}

pub struct Group {
    /// What began it.
    pub message: Message,
    /// Those of the group around it, to go back to.
    outer_rules: Vec<(Selection, bool)>,
}

#[derive(Default)]
pub struct Debug {
    /// The addresses of the application's function and of its argument. The first is zero if there is none.
    pub callback: (usize, usize),
    pub log: VecDeque<Message>,
    pub groups: Vec<Group>,
    /// The last that matches a message says whether it is wanted.
    rules: Vec<(Selection, bool)>,
}

impl Debug {
    pub fn control(&mut self, selection: Selection, enabled: bool) {
        self.rules.retain(|&(earlier, _)| earlier != selection);
        self.rules.push((selection, enabled));
    }

    pub fn wants(&self, message: &Message) -> bool {
        let rule = self.rules.iter().rev().find(|(selection, _)| selection.matches(message));
        rule.map_or(message.severity != Severity::Low, |&(_, enabled)| enabled)
    }

    pub fn push_group(&mut self, message: Message) {
        self.groups.push(Group { message, outer_rules: self.rules.clone() });
    }

    pub fn pop_group(&mut self) -> Option<Message> {
        let Group { message, outer_rules } = self.groups.pop()?;
        self.rules = outer_rules;
        Some(message)
    }
}
