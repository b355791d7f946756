//! Boards, lists and tables as text.

use lopper_driver::games::{Board, Player, Standing};

/// The columns that a list is wrapped at.
const WIDTH: usize = 80;

pub fn board(board: &Board) -> String {
    let cell = |text: &String| if text.is_empty() { ".".into() } else { text.clone() };
    let row = |(name, cells): (&String, &Vec<String>)| {
        [name.clone()].into_iter().chain(cells.iter().map(cell)).collect()
    };
    let mut rows: Vec<Vec<String>> = board.rows.iter().zip(&board.cells).map(row).collect();
    rows.push([String::new()].into_iter().chain(board.columns.iter().cloned()).collect());
    // All the columns are as wide, so that diagonals look straight.
    let width = widest(rows.iter().flatten());
    let line = |row: &Vec<String>| {
        let cells: String = row.iter().map(|text| format!(" {text:^width$}")).collect();
        format!(" {}\n", cells.trim_end())
    };
    let mut text: String = rows.iter().map(line).collect();
    if !board.others.is_empty() {
        text += &paragraph("also:", board.others.iter().cloned());
    }
    text
}

/// A label, and items that are wrapped into lines after it.
pub fn paragraph(label: &str, items: impl Iterator<Item = String>) -> String {
    let (mut text, mut column) = (label.to_owned(), label.len());
    for item in items {
        let width = 2 + item.chars().count();
        if column > label.len() && column + width > WIDTH {
            text += &format!("\n{}", " ".repeat(label.len()));
            column = label.len();
        }
        text += &format!("  {item}");
        column += width;
    }
    text + "\n"
}

/// The table of a match. `roles` has each player's, if it kept to one.
pub fn standings(players: &[Player], roles: Option<&[String]>, standings: &[Standing]) -> String {
    let mut columns = vec![column("player", players.iter())];
    columns.extend(roles.map(|roles| column("role", roles.iter())));
    let names = columns.len();
    let counts = |title, count: fn(&Standing) -> u32| column(title, standings.iter().map(count));
    columns.push(counts("games", |it| it.games));
    if players.len() > 1 {
        columns.push(counts("wins", |it| it.wins));
        columns.push(counts("draws", |it| it.draws));
        columns.push(counts("losses", |it| it.losses));
    }
    let mean = |standing: &Standing| format!("{:.2}", standing.mean_goal().unwrap_or_default());
    columns.push(column("mean goal", standings.iter().map(mean)));
    let line = |row: usize| {
        let cell = |(index, column): (usize, &Vec<String>)| {
            let (text, width) = (&column[row], widest(column));
            if index < names { format!("{text:<width$}") } else { format!("{text:>width$}") }
        };
        columns.iter().enumerate().map(cell).collect::<Vec<_>>().join("  ") + "\n"
    };
    (0..=players.len()).map(line).collect()
}

fn column(title: &str, cells: impl Iterator<Item = impl ToString>) -> Vec<String> {
    [title.to_owned()].into_iter().chain(cells.map(|cell| cell.to_string())).collect()
}

fn widest<'a>(texts: impl IntoIterator<Item = &'a String>) -> usize {
    texts.into_iter().map(|text| text.chars().count()).max().unwrap_or(0)
}
