//! Tokens: sixteen bytes that own nothing.

use weft_base::Loc;

use crate::names::Name;

macro_rules! token_kinds {
    ($($punctuator:ident $spelling:literal)*) => {
        /// What a token is. A digraph has the kind of the punctuator it stands for.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(u8)]
        pub enum TokenKind {
            /// The end of the input; it repeats for ever.
            Eof,
            /// An identifier or a keyword: see [`Token::name`].
            Ident,
            /// A preprocessing number, not yet known to be a valid constant.
            Number,
            /// A character constant, spelt with its prefix and quotes.
            Char,
            /// A string literal, spelt with its prefix and quotes. Its bytes need not be UTF-8.
            String,
            /// A whole `#pragma` or `_Pragma` that is the parser's business.
            Pragma,
            /// A stray character or an unterminated literal. The parser never sees one.
            Other,
            /// The end of a directive or of a macro argument. The parser never sees one.
            End,
            $(#[doc = concat!("`", $spelling, "`")] $punctuator,)*
        }

        impl TokenKind {
            /// The usual spelling, if this is a punctuator.
            pub fn punctuator(self) -> Option<&'static str> {
                match self {
                    $(TokenKind::$punctuator => Some($spelling),)*
                    _ => None,
                }
            }
        }
    };
}

token_kinds! {
    LParen "(" RParen ")" LBracket "[" RBracket "]" LBrace "{" RBrace "}"
    Dot "." Arrow "->" Ellipsis "..." Comma "," Semi ";" Colon ":" ColonColon "::" Question "?"
    Plus "+" Minus "-" Star "*" Slash "/" Percent "%" PlusPlus "++" MinusMinus "--"
    Amp "&" Pipe "|" Caret "^" Tilde "~" Shl "<<" Shr ">>" Bang "!" AmpAmp "&&" PipePipe "||"
    Lt "<" Gt ">" Le "<=" Ge ">=" EqEq "==" Ne "!="
    Eq "=" PlusEq "+=" MinusEq "-=" StarEq "*=" SlashEq "/=" PercentEq "%="
    AmpEq "&=" PipeEq "|=" CaretEq "^=" ShlEq "<<=" ShrEq ">>="
    Hash "#" HashHash "##"
}

/// The bits of [`Token::flags`].
pub(crate) mod flag {
    /// White space comes before the token.
    pub const SPACE: u16 = 1 << 0;
    /// The first token of its line.
    pub const LINE_START: u16 = 1 << 1;
    /// A macro's name that was met inside that macro's own expansion, and so stays as it is for ever.
    pub const PAINTED: u16 = 1 << 2;
    /// In a macro's body: `##` follows.
    pub const PASTE: u16 = 1 << 3;
    /// In a macro's body: `#` comes before.
    pub const STRINGIFY: u16 = 1 << 4;
    /// In a macro's body: a parameter.
    pub const PARAMETER: u16 = 1 << 5;
    /// In a macro's body: `__VA_OPT__`, whose `len` counts the tokens between its parentheses.
    pub const VA_OPT: u16 = 1 << 6;
    /// On an `End`: the expansion of macro number `data` is over.
    pub const LEAVE_MACRO: u16 = 1 << 7;
    /// On an `End`: more of an embedded file follows.
    pub const MORE_EMBED: u16 = 1 << 8;
    /// In a macro's body: a parameter that is an operand of `#` or `##`.
    pub const UNEXPANDED: u16 = 1 << 9;
}

/// One token. The preprocessor that made it knows its spelling.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    pub kind: TokenKind,
    pub(crate) flags: u16,
    pub loc: Loc,
    /// The name of an identifier, the number of a pragma, or else where the spelling starts in the source map's text.
    pub(crate) data: u32,
    /// The length of the spelling; for a macro's parameter, its position in the list.
    pub(crate) len: u32,
}

impl Token {
    /// The end of the input, at no place.
    pub const EOF: Token = Token { kind: TokenKind::Eof, flags: 0, loc: Loc::NONE, data: 0, len: 0 };

    /// Ends a list of tokens that is expanded on its own.
    pub(crate) const END: Token = Token { kind: TokenKind::End, ..Token::EOF };

    #[inline]
    pub(crate) fn has(self, flags: u16) -> bool {
        self.flags & flags != 0
    }

    /// Whether nothing follows in this directive, argument or file.
    #[inline]
    pub(crate) fn is_end(self) -> bool {
        matches!(self.kind, TokenKind::End | TokenKind::Eof)
    }

    /// The name of an identifier.
    #[inline]
    pub fn name(self) -> Name {
        debug_assert_eq!(self.kind, TokenKind::Ident, "only identifiers have names");
        Name(self.data)
    }

    /// The name, if this is an identifier.
    #[inline]
    pub fn ident(self) -> Option<Name> {
        (self.kind == TokenKind::Ident).then_some(Name(self.data))
    }
}
