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

/// One token. The preprocessor that made it knows its spelling.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    pub kind: TokenKind,
    pub(crate) flags: u8,
    pub loc: Loc,
    /// The name of an identifier, the number of a pragma, or else where the spelling starts in the source map's text.
    pub(crate) data: u32,
    /// The length of the spelling.
    pub(crate) len: u32,
}

impl Token {
    /// The end of the input, at no place.
    pub const EOF: Token = Token { kind: TokenKind::Eof, flags: 0, loc: Loc::NONE, data: 0, len: 0 };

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
