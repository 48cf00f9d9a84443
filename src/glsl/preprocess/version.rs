//! `#version` and `#extension`, and the macros that follow from them.

use super::Preprocessor;
use super::expand::Body;
use crate::Stage;
use crate::glsl::extension::Extension;
use crate::glsl::language::{Profile, Version};
use crate::glsl::leniency::Leniency;
use crate::glsl::source::Position;
use crate::glsl::token::TokenKind;

impl Preprocessor<'_> {
    /// Reads a leading `#version`, and defines the macros that a shader starts with.
    pub(super) fn start(&mut self) {
        let mut ahead = self.lexer.clone();
        if ahead.next(self.names).kind == TokenKind::Hash
            && let (b"version", at) = ahead.spelling_in_line()
        {
            self.lexer = ahead;
            self.version(at);
        }
        self.started = true;
        self.predefine();
        let options = self.options;
        for (name, value) in &options.defines {
            let is_word = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';
            if name.bytes().all(is_word) && name.bytes().next().is_some_and(|first| !first.is_ascii_digit()) {
                self.define_text(name, value);
            } else {
                self.report.error(self.lexer.position_of(0), format_args!("`{name}` cannot be a macro's name"));
            }
        }
    }

    fn predefine(&mut self) {
        let version = self.output.language.version;
        self.define_builtin("__LINE__", Body::Line);
        self.define_builtin("__FILE__", Body::File);
        self.define_text("__VERSION__", &version.number.to_string());
        let one = self.body_of("1");
        let profiles = [
            ("GL_ES", version.is_es()),
            (
                "GL_FRAGMENT_PRECISION_HIGH",
                version.at_least(130, 300) || version.is_es() && self.stage == Stage::Fragment,
            ),
            ("GL_core_profile", !version.is_es() && version.number >= 150),
            ("GL_compatibility_profile", version.profile == Profile::Compatibility && version.number >= 150),
        ];
        let profiles = profiles.into_iter().filter_map(|(name, defined)| defined.then_some(name));
        for name in profiles.chain(Extension::names(version.is_es()).map(|(name, _)| name)) {
            self.define_builtin(name, one);
        }
    }

    pub(super) fn version(&mut self, at: Position) {
        let (number, number_at) = self.lexer.spelling_in_line();
        let (profile, profile_at) = self.lexer.spelling_in_line();
        self.end_directive();
        if self.started {
            self.report.lenient(Leniency::LateDirective, at, "`#version` must be the first thing in a shader");
        }
        if std::mem::replace(&mut self.saw_version, true) {
            return;
        }
        let text = String::from_utf8_lossy(number);
        let known = |number: &u16| Version::DESKTOP_NUMBERS.contains(number) || Version::ES_NUMBERS.contains(number);
        let Some(number) = text.parse().ok().filter(known) else {
            let known = "GLSL 110 to 460, and ESSL 100 and 300 es to 320 es";
            self.report.error(number_at, format_args!("`{text}` is not a version; there are {known}"));
            return self.stop();
        };
        let profile = match (number, profile) {
            (100, b"") | (300 | 310 | 320, b"es") => Profile::Es,
            (300 | 310 | 320, _) => {
                self.report.error(profile_at, format_args!("version {number} must be followed by `es`"));
                Profile::Es
            }
            (..140, b"") | (150.., b"compatibility") => Profile::Compatibility,
            (140.., b"") | (150.., b"core") => Profile::Core,
            (110..150, b"core" | b"compatibility") => {
                self.report.lenient(Leniency::NewerFeature, profile_at, "a profile needs GLSL 1.50");
                Profile::Compatibility
            }
            _ => {
                let profile = String::from_utf8_lossy(profile);
                self.report.error(profile_at, format_args!("version {number} has no profile `{profile}`"));
                Profile::Core
            }
        };
        self.output.language.version = Version { number, profile };
        if profile == Profile::Es {
            self.output.language.extensions.set(Extension::ArbTextureRectangle, false);
        }
        if self.started {
            self.predefine();
        }
    }

    pub(super) fn extension(&mut self, at: Position) {
        let (name, name_at) = self.lexer.spelling_in_line();
        let (colon, _) = self.lexer.spelling_in_line();
        let (behaviour, _) = self.lexer.spelling_in_line();
        if colon != b":" || !matches!(behaviour, b"require" | b"enable" | b"warn" | b"disable") {
            self.report.error(at, "expected `#extension NAME : require`, `enable`, `warn` or `disable`");
            return self.lexer.skip_line();
        }
        self.end_directive();
        if !self.output.tokens.is_empty() {
            self.report.lenient(Leniency::LateDirective, at, "`#extension` must come before any declaration");
        }
        let enabled = behaviour != b"disable";
        // A late `disable` must not take away what the code before it used.
        let takes_effect = enabled || self.output.tokens.is_empty();
        let mut known = name == b"all";
        if known && matches!(behaviour, b"require" | b"enable") {
            return self.report.error(name_at, "`all` can only be disabled or warned of");
        }
        let language = &mut self.output.language;
        for (_, extension) in
            Extension::names(language.is_es()).filter(|row| name == b"all" || row.0.as_bytes() == name)
        {
            known = true;
            if takes_effect && (name != b"all" || extension != Extension::ArbCompatibility) {
                language.extensions.set(extension, enabled);
            }
        }

        if !known {
            let message = format!("extension `{}` is not supported", String::from_utf8_lossy(name));
            match behaviour {
                b"require" => self.report.error(name_at, message),
                _ => self.report.warning(name_at, message),
            }
        }
    }
}
