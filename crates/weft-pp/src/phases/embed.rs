//! `#embed` and `__has_embed`. The bytes become tokens a few at a time, so a large file costs only its own size.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use weft_base::{Loc, limits};

use super::builtin::without_underscores;
use crate::preprocessor::Preprocessor;
use crate::search::{as_path, too_much_source};
use crate::token::{Token, TokenKind, flag};

const BYTES_AT_A_TIME: usize = 1024;

#[derive(Default)]
struct Parameters {
    limit: Option<u64>,
    prefix: Vec<Token>,
    suffix: Vec<Token>,
    if_empty: Vec<Token>,
}

impl Preprocessor {
    pub(crate) fn embed(&mut self, loc: Loc) {
        let header = self.header_name();
        let line = self.rest_of_line();
        let line = self.expand_list(&line);
        let parameters = self.embed_parameters(&line, loc);
        self.end_directive();
        let Some((name, angled, name_loc)) = header else {
            return self.diagnostics.error(loc, "#embed expects \"FILENAME\" or <FILENAME>");
        };
        let parameters = match parameters {
            Ok(parameters) => parameters,
            Err(token) => {
                return self.diagnostics.error(token.loc, format!("invalid #embed parameter \"{}\"", self.show(token)));
            }
        };
        let found = self.read_resource(&name, angled, parameters.limit.unwrap_or(u64::MAX));
        let Some((path, bytes)) = self.require_file(found, &name, name_loc) else { return };
        let file = self.sources.file_id(path.as_os_str().as_bytes());
        self.search.depend_on(file, self.segment().system, &self.sources);
        if bytes.is_empty() {
            return self.pending.extend(parameters.if_empty.iter().rev());
        }
        // Every number's spelling, in four columns each, and a comma.
        let spellings: String = (0..=u8::MAX).map(|byte| format!("{byte:<3},")).collect();
        let spellings = self.make_token(TokenKind::End, spellings.as_bytes(), loc);
        self.embedded = bytes.into_iter();
        self.pending.extend(parameters.suffix.iter().rev());
        self.pending.push(Token { flags: flag::MORE_EMBED, ..spellings });
        self.pending.extend(parameters.prefix.iter().rev());
    }

    pub(crate) fn continue_embed(&mut self, marker: Token) {
        let comma = Token { kind: TokenKind::Comma, flags: 0, loc: marker.loc, data: marker.data + 3, len: 1 };
        let start = self.pending.len();
        for byte in self.embedded.by_ref().take(BYTES_AT_A_TIME) {
            let data = marker.data + 4 * u32::from(byte);
            let len = byte.max(1).ilog10() + 1;
            self.pending.extend([Token { kind: TokenKind::Number, data, len, ..comma }, comma]);
        }
        if self.embedded.len() == 0 {
            self.pending.pop();
        } else {
            self.pending.push(marker);
        }
        self.pending[start..].reverse();
    }

    /// Reads the operand and its `)`. Zero is "not found", one "found" and two "empty".
    pub(crate) fn has_embed(&mut self) -> Option<u32> {
        let (name, angled, loc) = self.header_name()?;
        let tokens = self.operand_tokens()?;
        let Ok(parameters) = self.embed_parameters(&tokens, loc) else { return Some(0) };
        Some(match self.read_resource(&name, angled, parameters.limit.unwrap_or(1).min(1)) {
            Ok(Some((_, bytes))) => 1 + u32::from(bytes.is_empty()),
            _ => 0,
        })
    }

    /// The error is the name of a parameter that is unknown or malformed.
    fn embed_parameters(&mut self, mut tokens: &[Token], loc: Loc) -> Result<Parameters, Token> {
        let mut parameters = Parameters::default();
        while let [name, rest @ ..] = tokens {
            let mut depth = 0;
            let close = rest.iter().position(|token| {
                depth += i32::from(token.kind == TokenKind::LParen) - i32::from(token.kind == TokenKind::RParen);
                depth <= 0
            });
            let close = close.filter(|&close| close > 0).ok_or(*name)?;
            let operand = rest[1..close].to_vec();
            match without_underscores(self.word(*name)) {
                "prefix" => parameters.prefix = operand,
                "suffix" => parameters.suffix = operand,
                "if_empty" => parameters.if_empty = operand,
                "limit" => parameters.limit = Some(self.evaluate_list(&operand, loc).ok_or(*name)?),
                _ => return Err(*name),
            }
            tokens = &rest[close + 1..];
        }
        Ok(parameters)
    }

    fn read_resource(&self, name: &[u8], angled: bool, limit: u64) -> io::Result<Option<(PathBuf, Vec<u8>)>> {
        let beside = (!angled || name.starts_with(b"/")).then(|| as_path(&self.current_folder()).to_owned());
        for folder in beside.iter().chain(&self.options.embed_folders) {
            let path = folder.join(as_path(name));
            let file = match File::open(&path) {
                Err(error) if error.kind() == ErrorKind::NotFound => continue,
                opened => opened?,
            };
            let mut bytes = Vec::new();
            if file.take(limit.min(limits::SOURCE_BYTES as u64)).read_to_end(&mut bytes)? == limits::SOURCE_BYTES {
                return Err(io::Error::other(too_much_source()));
            }
            return Ok(Some((path, bytes)));
        }
        Ok(None)
    }
}
