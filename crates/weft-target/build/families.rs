//! Turns one line with braces into the rows that it stands for.

/// A table of words, with a line for each member.
pub struct Family {
    /// The names of the columns, in braces.
    marks: Vec<String>,
    members: Vec<Vec<String>>,
}

impl Family {
    pub fn new(columns: &[&str]) -> Family {
        Family { marks: columns.iter().map(|column| format!("{{{column}}}")).collect(), members: Vec::new() }
    }

    pub fn add_member(&mut self, words: &[&str]) -> Result<(), String> {
        if words.len() != self.marks.len() {
            return Err("a member needs one word for each column".to_owned());
        }
        self.members.push(words.iter().map(|&word| if word == "-" { "" } else { word }.to_owned()).collect());
        Ok(())
    }

    /// The pattern for each member, or the pattern itself if it names no column.
    fn expand(&self, pattern: &str) -> Vec<String> {
        if self.marks.iter().any(|mark| pattern.contains(mark)) {
            self.members.iter().map(|words| fill(pattern, &self.marks, words)).collect()
        } else {
            vec![pattern.to_owned()]
        }
    }
}

/// Each choice from the lists, for each member of each family that the pattern names.
pub fn expand(pattern: &str, families: &[Family]) -> Result<Vec<String>, String> {
    let mut rows = vec![pattern.to_owned()];
    for family in families.iter().rev() {
        rows = rows.iter().flat_map(|row| family.expand(row)).collect();
    }

    let mut expanded = Vec::new();
    for row in &rows {
        expanded.extend(expand_lists(row)?);
    }
    Ok(expanded)
}

fn fill(pattern: &str, marks: &[String], words: &[String]) -> String {
    let mut row = pattern.to_owned();
    for (mark, word) in marks.iter().zip(words) {
        if row.contains(mark) {
            row = row.replace(mark, word);
        }
    }
    row
}

/// `f{a,b}({1,2})` stands for `fa(1)` and `fb(2)`.
fn expand_lists(pattern: &str) -> Result<Vec<String>, String> {
    let mut pieces = pattern.split('{');
    let mut rows = vec![pieces.next().unwrap_or_default().to_owned()];
    for piece in pieces {
        let (list, rest) = piece.split_once('}').ok_or("a brace is not closed")?;
        let choices: Vec<&str> = list.split(',').collect();
        if choices.len() == 1 {
            return Err(format!("no family has the column `{list}`"));
        }
        if rows.len() == 1 {
            rows = vec![rows[0].clone(); choices.len()];
        }
        if rows.len() != choices.len() {
            return Err("the lists differ in length".to_owned());
        }

        for (row, choice) in rows.iter_mut().zip(choices) {
            row.push_str(choice);
            row.push_str(rest);
        }
    }
    Ok(rows)
}
