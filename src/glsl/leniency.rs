//! What the lenient dialect takes and the strict one refuses. `docs/language.md` explains each row.

macro_rules! leniencies {
    ($($(#[$doc:meta])* $variant:ident = $name:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Leniency {
            $($(#[$doc])* $variant,)*
        }

        impl Leniency {
            /// The name that ends its warning.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }
        }
    };
}

leniencies! {
    /// Syntax, a conversion or a built-in from a later version, or from an extension that was not enabled.
    NewerFeature = "newer-feature",
    /// A fixed-function built-in or an old keyword in a core or ES shader.
    RemovedFeature = "removed-feature",
    /// `#extension` after a declaration, or a second or late `#version`.
    LateDirective = "late-directive",
    /// Tokens after a complete directive, as in `#endif BLOOM`.
    ExtraDirectiveTokens = "extra-directive-tokens",
    /// A macro defined again with another body, or with a reserved name.
    MacroRedefinition = "macro-redefinition",
    /// A float, or in ESSL an undefined name, in `#if`.
    LooseCondition = "loose-condition",
    /// `1f`, an integer literal over 32 bits, an empty struct declarator and other small slips of syntax.
    LooseSyntax = "loose-syntax",
    /// A variable in a function's or a loop's body that hides a parameter or the loop's variable.
    Shadowing = "shadowing",
    /// A reserved word as a name.
    ReservedName = "reserved-name",
    /// A built-in variable declared again with its own type.
    BuiltinRedeclaration = "builtin-redeclaration",
    /// A call of a built-in that a variable or an overload of the shader's own hides.
    HiddenBuiltin = "hidden-builtin",
    /// A call that several overloads match equally well: the first is taken.
    AmbiguousCall = "ambiguous-call",
    /// One `bool` as the selector of a `mix` of vectors.
    ScalarSelector = "scalar-selector",
    /// A struct defined again in its scope, with the same members.
    RepeatedStruct = "repeated-struct",
    /// A `const`, or in ESSL any global, whose initializer is not a constant expression.
    NonConstantInitializer = "non-constant-initializer",
    /// A constant index past the end, which is clamped.
    IndexOutOfRange = "index-out-of-range",
    /// An assignment to a uniform or an input, which is dropped.
    WriteToReadOnly = "write-to-read-only",
    /// A qualifier that means nothing where it stands.
    IdleQualifier = "idle-qualifier",
    /// An integer varying without `flat`, or an ESSL float without a precision.
    MissingQualifier = "missing-qualifier",
    /// A function that returns a value but has no `return`; it returns zero.
    MissingReturn = "missing-return",
    /// A LOD bias outside the fragment stage, which is ignored.
    VertexTextureBias = "vertex-texture-bias",
    /// Both `gl_FragColor` and other colour outputs written.
    MixedOutputs = "mixed-outputs",
    /// Stages that disagree on a varying's interpolation or invariance; the later one decides.
    QualifierMismatch = "qualifier-mismatch",
    /// Shaders that disagree on a constant's value, or on how they declare `gl_FragCoord` or `gl_PerVertex` again.
    DeclarationMismatch = "declaration-mismatch",
    /// A layout that breaks a rule of `ARB_enhanced_layouts` and still has one clear meaning.
    LooseLayout = "loose-layout",
    /// An input that the stage before does not declare; it reads zero.
    UnmatchedInput = "unmatched-input",
    /// In old GLSL, `gl_Position` or a varying that is read but never written.
    UnwrittenOutput = "unwritten-output",
    /// ESSL shaders of different versions, or ESSL and desktop GLSL, in one program.
    MixedVersions = "mixed-versions",
}
